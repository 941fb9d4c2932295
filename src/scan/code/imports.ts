import { dirname, join } from "node:path"
import type { CodeLanguage } from "../languages.ts"
import { distinct } from "../model.ts"

/** The files that a dotted Python name may be, seen from each of `folders`. */
export function moduleFiles(name: string, folders: readonly string[], entry = "__init__"): string[] {
  const path = name.replaceAll(".", "/")
  return folders.flatMap((folder) => [join(folder, `${path}.py`), join(folder, path, `${entry}.py`)])
}

function pythonImports(code: string, folder: string, cwd: string): string[][] {
  const statements = code.matchAll(/^[ \t]*(?:from +(\.*)([\w.]*) +)?import +(\([^()]*\)|[\w., ]+)/gm)
  return distinct([...statements], ([statement]) => statement).flatMap(([, dots, from, list = ""]) => {
    const names = list
      .replace(/[()]/g, "")
      .split(",")
      .flatMap((name) => /[\w.]+/.exec(name) ?? [])
    const folders = dots
      ? [join(folder, "../".repeat(dots.length - 1))]
      : [folder, dirname(folder), join(folder, "../.."), cwd || folder]
    const modules = from === undefined ? names : [from, ...names.map((name) => `${from}.${name}`)]
    return modules.filter(Boolean).map((name) => moduleFiles(name, folders))
  })
}

const RELATIVE_IMPORTS = {
  javascript: {
    pattern: /\b(?:from|import|require)[ (]+["'](\.[^"'\n]+?)(?:\.[cm]?[jt]sx?)?["']/g,
    endings: [".js", ".ts", ".mjs", ".cjs", "/index.js", "/index.ts"],
  },
  php: { pattern: /^[ \t]*(?:require|include)(?:_once)?\b[^"'\n;]*["']([^"'\n]+)["']/gm, endings: [""] },
  ruby: {
    pattern: /^[ \t]*(?:require_relative|require|load)[ (]+["']([^"'\n]+?)(?:\.rb)?["']/gm,
    endings: [".rb"],
  },
}

/** For each import, the files that it may be. Those of installed packages do not exist at any of them. */
export function importsIn(code: string, language: CodeLanguage, file: string, cwd: string): string[][] {
  if (language === "python") return pythonImports(code, dirname(file), cwd)
  const { pattern, endings } = RELATIVE_IMPORTS[language]
  const paths = Array.from(code.matchAll(pattern), ([, path = ""]) => path).filter(
    (path) => !path.includes("vendor/"),
  )
  return paths.map((path) => endings.map((ending) => join(dirname(file), path + ending)))
}
