/** What may leave the machine. These checks are pure: no name is looked up, since a look-up would itself leak it. */
import ipaddr from "ipaddr.js";
import { Denied } from "../../../core/gate/decision.ts";
import { masksIn, type Secrets } from "../../../core/secrets.ts";

const MAX_CHARS = 2000;
const PRIVATE_NAME =
  /^[^.]*$|\.$|(?:^|\.)(?:localhost|localdomain|local|internal|intranet|private|lan|home|corp|arpa|svc|onion|test|invalid|metadata\.goog)$/;
/** Public DNS services whose names stand for any address, or for loopback. */
const ADDRESS_SERVICE =
  /(?:^|\.)(?:nip\.io|sslip\.io|xip\.io|traefik\.me|localtest\.me|lvh\.me|vcap\.me|localho\.st|1u\.ms|rbndr\.us)$/;
/** Azure's host agent has an address in public space. */
const AZURE_HOST = "168.63.129.16";

const SECRET_PARAMETER =
  /[?&#;](?:[\w-]{0,40}(?:token|secret|password|passwd|signature|credential|(?:api|access|private)[_-]?key)|auth|authorization|pwd|sig|jwt|\w{0,10}sess(?:ion)?[_-]?id)=[^&#\s]{6}|[?&#](?:key|code)=[\w./+-]{20}/i;
const SECRET_SHAPE =
  /:\/\/[^\s/:@]*:[^\s/@]+@|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8}|\bbearer\s+[\w.~+/-]{20}|PRIVATE KEY-----\s*[\w+/]{16}|hooks\.slack\.com\/services\/\w+\/|discord(?:app)?\.com\/api\/webhooks\/\d+\/|api\.telegram\.org\/bot\d+:/i;

/** `host` is as the URL parser leaves it, which has already made one form of decimal, octal, hex and Unicode ones. */
function isPublicHost(host: string): boolean {
  const name = host.replace(/^\[|\]$|\.$/g, "");
  if (!ipaddr.isValid(name)) return !PRIVATE_NAME.test(name) && !ADDRESS_SERVICE.test(name);
  const address = ipaddr.process(name);
  const routed = address.kind() === "ipv4" || address.match(ipaddr.parseCIDR("2000::/3"));
  return routed && address.range() === "unicast" && address.toString() !== AZURE_HOST;
}

const unescaped = (text: string): string =>
  text.replace(/(?:%[0-9a-f]{2})+/gi, (escapes) => Buffer.from(escapes.replaceAll("%", ""), "hex").toString());

export function checkText(text: string, secrets: Secrets): void {
  if (text.length > MAX_CHARS) throw new Denied(`Not sent: it has over ${MAX_CHARS} characters.`);
  const forms = [text, unescaped(text), unescaped(unescaped(text))];
  const carries = (form: string): boolean =>
    masksIn(secrets.mask(form)).length > 0 || SECRET_PARAMETER.test(form) || SECRET_SHAPE.test(form);
  if (forms.some(carries)) throw new Denied("Not sent: it holds what looks like a secret. Leave that part out.");
}

/** The URL as it will be sent. */
export function checkUrl(given: string, secrets: Secrets): URL {
  const text = given.trim();
  checkText(text, secrets);
  const url = URL.parse(/^[a-z][a-z\d+.-]*:(?!\d+(?:\/|$))|^\//i.test(text) ? text : `https://${text}`);
  if (!url) throw new Denied("Not sent: that is not a URL. Write it like https://example.com/page.");
  if (!/^https?:$/.test(url.protocol))
    throw new Denied(`Not sent: only http and https can be fetched, not ${url.protocol}`);
  if (url.username || url.password) throw new Denied("Not sent: the URL holds a user name or password.");
  if (!isPublicHost(url.hostname))
    throw new Denied(`Not sent: ${url.hostname} is not a public address. For a local page, use browser.`);
  // The parser drops tabs and line breaks, which may have split a secret.
  checkText(url.href, secrets);
  url.hash = "";
  return url;
}
