# A container's main program. It answers each line with "PROCESSES OOM_KILLS MEMORY_LIMIT", and ends with its input,
# which takes the container with it. It starts no program, so it still works when the container has run out of them.
cd /sys/fs/cgroup || exit
while read -r _; do
  kills=0 limit=max
  for file in memory.events memory/memory.oom_control; do
    [ -r $file ] && while read -r name count; do [ "$name" = oom_kill ] && kills=$count; done <$file
  done
  for file in memory.max memory/memory.limit_in_bytes; do
    [ -r $file ] && read -r limit <$file
  done
  set -- /proc/[0-9]*
  echo "$# $kills $limit"
done
exit 0
