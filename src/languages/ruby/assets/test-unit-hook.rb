require_relative 'ruby-report'

# Listens to the run itself, whichever front end shows it. A run that a test starts is passed over.
module AssayListener
  class << self
    attr_accessor :main
  end

  def run
    return super unless (AssayListener.main ||= self).equal?(self)

    faults = []
    add_listener(Test::Unit::TestResult::FAULT) { |fault| faults << fault if fault.critical? }
    add_listener(Test::Unit::TestCase::FINISHED_OBJECT) { |test| AssayListener.note(test, faults.slice!(0..-1)) }
    AssayReport.write(status: 'started')
    super.tap { AssayReport.write(status: 'finished') }
  end

  def self.note(test, faults)
    file, = test[:source_location] || test.method(test.method_name).source_location
    failures = faults.grep_v(Test::Unit::Omission).grep_v(Test::Unit::Pending)
    AssayReport.write(
      file: file && File.expand_path(file),
      # `test "a b"` is named as in minitest.
      name: "#{test.class.name} > #{test.local_name.sub(/\Atest: (.*)/) { "test_#{$1.gsub(/\s+/, '_')}" }}",
      status: faults.empty? ? 'passed' : failures.empty? ? 'skipped' : 'failed',
      ms: (test.elapsed_time.to_f * 1000).round,
      message: failures.map(&:long_display).join("\n")
    )
  end
end

AssayReport.join('Test::Unit::UI::TestRunnerMediator', AssayListener)
