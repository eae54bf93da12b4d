// A repair. The parser was written for "12.50", and the supplier now sends "$1,299.00".
// With a model, RETRY gets new code that passes the assertions. Without one, the run says how to get one.
@pipeline 0xFF_PRICES
  $0xQUOTES: List = @std.proc.transform() { return ["12.50", "$1,299.00", " 7 "] }

  $0xCENTS: List = @std.text.extract($0xQUOTES) {
    return [round(float(quote) * 100) for quote in $0xQUOTES]
  } | ASSERT len($0xCENTS) == len($0xQUOTES) OR RETRY(2)
    | ASSERT $0xCENTS[0] == 1250 && $0xCENTS[-1] == 700 OR RETRY(2)

  $0xTOTAL: Int = @std.math.sum($0xCENTS) { return sum($0xCENTS) }
@end
