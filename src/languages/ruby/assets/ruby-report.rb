# Writes one JSON line for each result. It loads no library, since Bundler has not yet chosen their versions.
module AssayReport
  def self.write(entry)
    fields = entry.compact.map { |key, value| "\"#{key}\":#{value.is_a?(Numeric) ? value : quoted(value)}" }
    File.open("/assay/out/#{Process.pid}.jsonl", 'a') { |file| file.puts "{#{fields.join(',')}}" }
  end

  # Waits for a runner's class, since to load it here would choose its version before the project does.
  def self.join(name, hook)
    name_of = Module.instance_method(:name)
    watch = TracePoint.new(:end) do |point|
      next unless name_of.bind(point.self).call == name

      point.self.prepend(hook)
      watch.disable
    end
    watch.enable
  end

  def self.quoted(value)
    text = value.to_s.dup.force_encoding('UTF-8').scrub
    "\"#{text.gsub(/["\\\x00-\x1f]/) { |char| format('\\u%04x', char.ord) }}\""
  end
end
