# Writes one JSON line for each result. It loads no library, since Bundler has not yet chosen their versions.
module AssayReport
  def self.write(entry)
    fields = entry.compact.map { |key, value| "\"#{key}\":#{value.is_a?(Numeric) ? value : quoted(value)}" }
    File.open("/assay/out/#{Process.pid}.jsonl", 'a') { |file| file.puts "{#{fields.join(',')}}" }
  end

  def self.quoted(value)
    text = value.to_s.dup.force_encoding('UTF-8').scrub
    "\"#{text.gsub(/["\\\x00-\x1f]/) { |char| format('\\u%04x', char.ord) }}\""
  end
end
