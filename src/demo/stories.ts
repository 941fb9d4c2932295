import { homeLab } from "./stories/home-lab.ts"
import { poller } from "./stories/poller.ts"
import { runbooks } from "./stories/runbooks.ts"
import { standup } from "./stories/standup.ts"
import { taskNumbers } from "./stories/task-numbers.ts"
import type { Story } from "./story.ts"

export const STORIES: readonly Story[] = [runbooks, homeLab, standup, poller, taskNumbers]
