import type { Command } from "commander"
import { observeDueHandovers } from "../../handover/due.ts"
import { jobStates } from "../../ledger/states.ts"
import { observeDatasets } from "../../measure/observe.ts"
import { datasetsToObserve } from "../../watch/sweep.ts"
import { inProject, withExamples, withProjectOptions } from "../command.ts"
import { stopSignal } from "../serving.ts"

export default function define(command: Command): void {
  withExamples(withProjectOptions(command), "stopgap observe")
    .description("look at the datasets that are due; serve starts this in the background")
    .action(() =>
      inProject(command, async (project) => {
        const signal = stopSignal()
        const names = await datasetsToObserve(project, await jobStates.all(project.store))
        await observeDatasets(project, names, { signal })
          .then(() => observeDueHandovers(project, signal))
          .catch((error) => signal.aborted || Promise.reject(error))
      }),
    )
}
