// Checks a webhook's signing key without showing it. Set WEBHOOK_KEY, and run it with --env WEBHOOK_KEY.
@pipeline 0xFF_KEY
  ::CTX { $0xKEY: "ENV:WEBHOOK_KEY", $0xBODY: "{\"event\":\"ping\"}" }

  // Computed from the secret, so it is redacted too. Its assertion still sees it.
  $0xSIGNATURE: String = @std.proc.transform($0xKEY, $0xBODY) {
    import hmac
    return hmac.new($0xKEY.encode(), $0xBODY.encode(), "sha256").hexdigest()
  } | ASSERT len($0xSIGNATURE) == 64 OR HALT
    | ASSERT len($0xKEY) >= 16 OR WARN

  // Released, since Assay can compute the same hash. Compare it with the other side's to see if the keys match.
  $0xFINGERPRINT: String = @std.sec.hash.sha2($0xKEY) {
    import hashlib
    return hashlib.sha256($0xKEY.encode()).hexdigest()
  }
@end
