import type { Language } from '../language.ts';

export const dotnet: Language = {
  endings: ['cs', 'fs', 'vb'],
  manifests: ['*.{csproj,fsproj,vbproj,sln,slnx}', '{nuget.config,packages.config,packages.lock.json}'],
  settings: [
    '{Directory.*.props,Directory.*.targets,Directory.Build.rsp,*.runsettings,xunit.runner.json}',
    '/global.json',
  ],
  habits: ['*{Test,Tests}.{cs,fs,vb}', '*.{Test,Tests,UnitTests,IntegrationTests}/**/*'],
  breakable: /\.cs$/,
  toolchain: { versions: [[/^dotnet$/]] },
};
