import { execSync } from 'node:child_process';

/** The viewer and the examples are run as they ship. */
export function setup() {
  execSync('npm run build', { stdio: 'pipe' });
}
