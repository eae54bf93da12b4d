require_relative 'ruby-report'

class AssayFormatter
  RSpec::Core::Formatters.register self, :start, :example_finished, :message, :dump_summary
  STATUS = { passed: 'passed', failed: 'failed', pending: 'skipped' }.freeze

  def initialize(_output)
    @messages = []
  end

  def start(_notice)
    AssayReport.write(status: 'started')
  end

  def example_finished(notice)
    example = notice.example
    result = example.execution_result
    titles = example.example_group.parent_groups.reverse.map(&:description) << example.description
    AssayReport.write(
      # A shared example belongs to the file that includes it.
      file: File.expand_path(example.metadata[:rerun_file_path]),
      name: titles.join(' > '),
      status: STATUS.fetch(result.status, 'failed'),
      ms: (result.run_time.to_f * 1000).round,
      message: (notice.fully_formatted(1) if result.status == :failed)
    )
  end

  def message(notice)
    @messages << notice.message
  end

  # One file that cannot be loaded keeps every example from running, so the fault is of no one file.
  def dump_summary(summary)
    AssayReport.write(status: 'failed', message: @messages.join("\n")) if summary.errors_outside_of_examples_count > 0
    AssayReport.write(status: 'finished')
  end
end
