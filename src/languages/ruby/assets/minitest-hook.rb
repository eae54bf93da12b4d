require_relative 'ruby-report'

# Joins the reporter that holds all others, since plugins replace those. One that a test makes is passed over.
module AssayReporter
  class << self
    attr_accessor :main
  end

  def start
    AssayReport.write(status: 'started') if (AssayReporter.main ||= self).equal?(self)
    super
  end

  def record(result)
    AssayReporter.note(result) if AssayReporter.main.equal?(self)
    super
  end

  def report
    AssayReport.write(status: 'finished') if AssayReporter.main.equal?(self)
    super
  end

  def self.note(result)
    file = result.source_location.first
    AssayReport.write(
      file: file && File.expand_path(file),
      # A spec is numbered by its place in the file.
      name: "#{result.klass} > #{result.name.sub(/\Atest_\d{4}_/, '')}",
      status: result.skipped? ? 'skipped' : result.failures.empty? ? 'passed' : 'failed',
      ms: (result.time.to_f * 1000).round,
      message: result.failures.map { |failure| "#{failure.message}\n#{failure.location}" }.join("\n")
    )
  end
end

AssayReport.join('Minitest::CompositeReporter', AssayReporter)
