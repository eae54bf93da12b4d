/** The host of each address in a manifest that comes right after such a lead. */
export function hostsIn(text: string, lead: RegExp): string[] {
  return text.match(new RegExp(`(?<=(?:${lead.source})https\\\\?://)[\\w.-]+(:\\d+)?`, 'g')) ?? [];
}
