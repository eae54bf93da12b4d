#!/bin/sh
# Downloads all that `gradle test` needs. Usage: sh gradle-fetch.sh gradle
set -e
. ~/java-trust.sh
# Checks need these settings too: offline, Gradle looks only at what came from the repositories that it knows.
mkdir -p "$GRADLE_USER_HOME"
if [ -d ~/gradle-home ]; then cp -R ~/gradle-home/. "$GRADLE_USER_HOME"; fi
# Else Java looks inside the sandbox for a mirror on localhost.
export JAVA_TOOL_OPTIONS="$JAVA_TOOL_OPTIONS -Dhttp.nonProxyHosts="
"$@" --no-daemon -Dorg.gradle.configuration-cache=false -Dorg.gradle.unsafe.configuration-cache=false \
  -I ~/gradle-fetch.gradle assayFetch
