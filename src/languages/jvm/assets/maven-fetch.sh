#!/bin/sh
# Downloads all that `mvn test` needs. Usage: sh maven-fetch.sh mvn
# Only a run of the tests shows what that is. It is made on a copy with empty classes, so it depends on no source file.
set -e
. ~/java-trust.sh
copy=$(mktemp -d)
git ls-files -z -- '*.xml' '*.properties' .mvn mvnw ':!:*src/main/*' ':!:*src/test/*' | xargs -0 cp --parents -t "$copy"
cd "$copy"
find . -name pom.xml | while read -r pom; do
  src=${pom%pom.xml}src
  mkdir -p "$src/main/java" "$src/test/java"
  echo 'public class Empty {}' >"$src/main/java/Empty.java"
  echo 'public class EmptyTest {}' >"$src/test/java/EmptyTest.java"
done
"$@" --batch-mode --no-transfer-progress --fail-never test >fetch.log 2>&1 || { tail -n 30 fetch.log && exit 1; }
if grep -E '^\[ERROR\].*([Cc]ould not (resolve|transfer|find artifact|be resolved))' fetch.log; then exit 1; fi
# Offline, Maven refuses a file that is marked as coming from a repository which it was not told of.
find "$MAVEN_USER_HOME" -name _remote.repositories -delete
