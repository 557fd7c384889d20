// Builds the addon into native/, given a C++20 compiler and Python 3.11 or later. PYTHON and CXX choose others.
import { execFileSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const isPacked = existsSync(join(root, "library"));
const library = join(root, isPacked ? "library" : "../..");
const build = join(root, "build");
const tools = join(build, "tools");

function run(program, ...args) {
  const env = { ...process.env, PATH: join(tools, "bin") + delimiter + process.env.PATH };
  execFileSync(program, args, { cwd: root, env, stdio: "inherit" });
}

function hasHeaders() {
  try {
    return ["node-addon-api", "node-api-headers"].every((name) => createRequire(import.meta.url).resolve(name));
  } catch {
    return false;
  }
}

// npm links a folder that it is asked to install, and does not fetch its dependencies unless it lies in the project.
if (!hasHeaders()) {
  run("npm", "install", "--prefix", root, "--global=false", "--omit=dev", "--ignore-scripts", "--no-package-lock");
}

// CMake, Ninja and the client that fetches the C++ dependencies.
if (!existsSync(tools)) run(process.env.PYTHON ?? "python3", "-m", "venv", tools);
const python = join(tools, "bin", "python");
run(python, "-m", "pip", "install", "--quiet", "--no-compile", "-r", join(library, "requirements", "build.txt"));

const settings = {
  CMAKE_BUILD_TYPE: process.env.CMAKE_BUILD_TYPE ?? "Release",
  Python_EXECUTABLE: python,
  TAILRACE_NODE_EXECUTABLE: process.execPath,
  TAILRACE_SOURCE: library,
};
const definitions = Object.entries(settings).map(([name, value]) => `-D${name}=${value}`);
run("cmake", "-S", root, "-B", build, "-G", "Ninja", ...definitions);
run("cmake", "--build", build, "--target", "tailrace_node_package");

// In a checkout it stays, so that the next installation compiles only what has changed.
if (isPacked) rmSync(build, { recursive: true });
