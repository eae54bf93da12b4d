import type { ImagePart } from '../language.ts';
import type { ProjectFiles } from '../shared/setup-plan.ts';

const PACKAGES = ['python3-dev', 'python3-venv', 'python3-pip', 'python3-pytest', 'python-is-python3', 'libpq-dev'];

/** uv takes only the Python that a project pins, and setup may not download one. */
export function pythonInImage(files: ProjectFiles, words: string[]): ImagePart {
  const pins = words.includes('uv') ? files.find('{,*/,*/*/}.python-version') : [];
  const versions = new Set(pins.flatMap((path) => /^3\.\d+(\.\d+)?(?=\s*$)/m.exec(files.read(path))?.[0] ?? []));
  if (versions.size === 0) return { packages: PACKAGES };
  const install = `RUN pip install --break-system-packages uv && uv python install ${[...versions].join(' ')}`;
  return { packages: PACKAGES, lines: ['ENV UV_PYTHON_INSTALL_DIR=/opt/python', install] };
}
