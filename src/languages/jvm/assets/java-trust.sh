# To add a login, the proxy answers in a repository's name. Its certificate is the first in this file.
if [ -e ~/.authorities.pem ]; then
  home=$("${JAVA_HOME:+$JAVA_HOME/bin/}java" -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java.home = //p')
  trusted=$(mktemp)
  cat "$home/lib/security/cacerts" >"$trusted"
  "$home/bin/keytool" -importcert -noprompt -alias assay -file ~/.authorities.pem -keystore "$trusted" -storepass changeit
  export JAVA_TOOL_OPTIONS="$JAVA_TOOL_OPTIONS -Djavax.net.ssl.trustStore=$trusted -Djavax.net.ssl.trustStorePassword=changeit"
fi
