@pipeline
  ::CTX { $0xLIMIT: 20 }
  $0xPRICES: List = @std.proc.transform js { return [5, 25, 40] }
  $0xDEAR: List = @std.proc.list.filter js { return $0xPRICES.filter((price) => price > $0xLIMIT) }
    | ASSERT len($0xDEAR) > 0 OR HALT
  $0xTOTAL: Int = @std.math.sum js { return $0xPRICES.reduce((sum, price) => sum + price, 0) }
    | ASSERT $0xTOTAL > 0 OR HALT
  $0xREPORT: String = @std.text.format js { return `${$0xDEAR.length} dear, ${$0xTOTAL} in all` }
@end
