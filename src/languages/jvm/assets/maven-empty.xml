<!-- A project with no repository of its own, for asking Maven which ones the user has. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>empty</groupId>
  <artifactId>empty</artifactId>
  <version>1</version>
</project>
