import { describe, expect, test } from "bun:test";
import { lacks } from "../lib/box.ts";
import { allowed, browser, imagesIn, pixelsOf, site } from "./lib.ts";

const APP = `<title>Shop</title><h1>Order</h1><p>Pay <strong>now</strong>, or <a href="/next">later</a>.</p>
<form onsubmit="event.preventDefault(); save(this)">
  <label>Name <input name="who" value="old"></label>
  <label for="size">Size</label><select id="size" name="size"><option>Small<option value="l">Large</select>
  <label><input type="checkbox" name="gift" style="position:absolute;opacity:0;width:0;height:0">Gift</label>
  <input type="date" name="day" aria-label="Day"><button>Save</button>
</form><p id="out"></p>
<table><tr><th>Item<th>Price<tr><td>Tea<td>3<tr><td>Cake<td><button>Add</button><tr><td>Jam<td><button onclick="out.append('jam added')">Add</button></table>
<button onclick="out.textContent = confirm('Sure?') ? 'deleted' : 'kept'">Delete</button>
<button onclick="out.textContent = 'hello ' + prompt('Who?')">Greet</button>
<button onclick="terms.showModal()">Terms</button>
<dialog id="terms" aria-label="The terms"><form method="dialog"><button>Agree</button></form></dialog>
<button onclick="missing.call()">Break</button><button disabled>Never</button>
<div style="position:relative"><button>Hidden</button><div id="veil" style="position:absolute;inset:0"></div></div>
<div onclick="setTimeout(() => out.textContent = 'arrived late', 700)">Café</div>
<a href="mailto:a@example.invalid">Mail</a><a href="/tab" target="_blank">Help</a>
<div style="height:2000px"></div><iframe title="Pay" src="FRAME"></iframe>
<script>
async function save(form) { out.textContent = await (await fetch("/save?" + new URLSearchParams(new FormData(form)))).text() }
</script>`;

function shop() {
  // Another origin, which Chromium would otherwise put in another process.
  const other = site({ "/": `<button class="pay" onclick="this.textContent = 'Paid'">Pay here</button>` });
  return site({
    "/": APP.replace("FRAME", `http://localhost:${other.port}/`),
    "/next": "<title>Next</title>Second page",
    "/tab": `<title>Help</title><button onclick="window.close()">Back</button>`,
    "/save": async (request) => Bun.sleep(150).then(() => new Response(`saved ${new URL(request.url).search}`)),
  });
}

describe.skipIf(lacks("chromium"))("browser", () => {
  test("a form is read, filled and sent", async () => {
    const { url } = shop();
    const { results } = await allowed("browser").tools([
      browser("open", { url }),
      browser("fill", { role: "textbox", name: "Name", text: `Zoë "');` }),
      browser("fill", { role: "combobox", name: "Size", text: "Large" }),
      browser("fill", { name: "Day", text: "2026-05-04" }),
      browser("click", { role: "checkbox", name: "gift" }),
      browser("click", { role: "button", name: "Save", wait_for: "saved" }),
      browser("press", { selector: "[name=who]", keys: "Control+a Backspace h Shift+i Enter", wait_for: "who=hI" }),
      browser("click", { role: "link", name: "later", wait_for: "Second page" }),
    ]);
    expect(results[0]).toStartWith(
      [
        `Page "Shop" ${url}/`,
        'heading "Order" h1',
        '"Pay now, or"',
        'link "later" -> /next',
        '"."',
        "form",
        ' textbox "Name" = "old"',
        ' combobox "Size" = "Small"',
        '  option "Small" [selected]',
        '  option "Large"',
        ' checkbox "Gift"',
      ].join("\n"),
    );
    expect(results[0]).toContain(' row: "Tea" | "3"\n row: "Cake" | button "Add"');
    expect(results[0]).toContain('iframe "Pay": button "Pay here"');
    expect(results[5]).toContain("saved ?who=Zo%C3%AB+%22%27%29%3B&size=l&gift=on&day=2026-05-04");
    expect(results[6]).toContain("saved ?who=hI&");
    expect(results[7]).toBe(`Page "Next" ${url}/next\n"Second page"`);
  });

  test("dialogs, a frame, a new tab, late text and a resize", async () => {
    const box = allowed("browser");
    const { results } = await box.tools([
      browser("open", { url: shop().url }),
      browser("click", { name: "Delete" }),
      browser("click", { name: "Delete", accept: true }),
      browser("click", { name: "Greet", accept: true, text: "you" }),
      browser("click", { name: "Terms" }),
      browser("click", { role: "button", name: "Agree" }),
      browser("click", { selector: ".pay" }),
      browser("click", { name: "Help", wait_for: "Back" }),
      browser("click", { name: "Back", wait_for: "Order" }),
      browser("click", { name: "Cafe\u0301", wait_for: "arrived late" }),
      browser("resize", { width: 400, height: 300 }),
      browser("screenshot", { path: "shots/small.png" }),
    ]);
    expect(results[1]).toMatch(/confirm\("Sure\?"\) was dismissed.*accept: true.*"kept"/s);
    expect(results[2]).toContain('"deleted"');
    expect(results[3]).toContain('"hello you"');
    expect(results[4]).toMatch(/dialog "The terms" \[modal\]\n.*button "Agree"/);
    expect(results[4]).not.toContain("Delete");
    expect(results[6]).toContain('button "Paid"');
    expect(results[7]).toMatch(/new tab.*Page "Help"/s);
    expect(results[8]).toContain('Page "Shop"');
    expect(results[9]).toContain('"arrived late"');
    expect(results[10]).toBe("The snapshot has not changed.");
    expect(imagesIn(box.model.last)).toEqual([box.bytes("shots/small.png")]);
    expect(pixelsOf(box.bytes("shots/small.png"))).toMatchObject({ width: 400, height: 300 });
  });

  test("a target that is wrong is explained, and the page stays", async () => {
    const { results } = await allowed("browser").tools([
      browser("snapshot"),
      browser("open", { url: shop().url }),
      browser("click", { role: "button", name: "Delet" }),
      browser("click", { name: "Never" }),
      browser("click", { name: "Hidden" }),
      browser("click", { selector: "a[" }),
      browser("click", { name: "Add" }),
      browser("snapshot", { wait_for: "never there", timeout_ms: 100 }),
      browser("click", { name: "Add", nth: 2 }),
      browser("click", { name: "Mail" }),
    ]);
    expect(results[0]).toContain("No page is open");
    expect(results.slice(2, 7)).toEqual([
      'There is no button named "Delet". Did you mean "Delete"?',
      "It is disabled.",
      "It is covered by <div#veil>.",
      "a[ is not a CSS selector. To go by text, give name.",
      "2 elements match. Pick one with nth, from 1.",
    ]);
    expect(results[7]).toStartWith('"never there" did not appear within 100 ms.\nPage "Shop"');
    expect(results[8]).toContain("jam added");
    expect(results[9]).toBe("That link would start another program.");
  });

  test("a click lands on its target when hovering moves the page", async () => {
    const { url } = site({
      "/": `<style>nav:not(:hover) p { display: none }</style><nav>Menu<p style="height:100px"></p></nav>
        <button onclick="this.append('d')">Save</button>
        <div style="height:300px" onclick="this.append('missed')"></div><input type="search" aria-label="Find a page">`,
    });
    const { results } = await allowed("browser").tools([
      browser("open", { url }),
      browser("click", { name: "Menu" }),
      browser("click", { name: "Save" }),
      browser("fill", { role: "textbox", name: "Find", text: "a" }),
    ]);
    expect(results[2]).toContain('button "Saved"');
    expect(results[2]).not.toContain("missed");
    expect(results[3]).toEndWith('Did you mean searchbox "Find a page"?');
  });

  test("input is as a user's, and wait_for takes no role or address for text", async () => {
    const { url } = site({
      "/": `<a href="/done">Go</a><p id="out"></p>
        <button style="width:50px;height:50px;margin:40px;rotate:45deg"
          onpointerdown="out.append(event.buttons, ' ', event.pressure); console.log(/a+/, [1])"
          onkeydown="out.append(' ', event.code)">Turned</button>`,
    });
    const { results } = await allowed("browser").tools([
      browser("open", { url, wait_for: "done", timeout_ms: 1 }),
      browser("click", { name: "Turned" }),
      browser("press", { keys: "! 2" }),
    ]);
    expect(results[0]).toStartWith('"done" did not appear');
    expect(results[1]).toContain("console.log: /a+/ [1]");
    expect(results[2]).toContain('"1 0.5 Digit1 Digit2"');
  });

  test("a long page is sent once, and then only its changes", async () => {
    const rows = Array.from(
      { length: 1500 },
      (_, i) => `<p><button onclick="this.append('!')">Row number ${i}</button>`,
    );
    const field = `<input aria-label="Find" onkeydown="document.title = [value, event.code, innerWidth]">`;
    const { url } = site({ "/": field + rows.join("") });
    const { results } = await allowed("browser").tools([
      browser("open", { url, width: 500 }),
      browser("click", { name: "Row number 750" }),
      browser("fill", { name: "Find", text: "tea", keys: "Control+/" }),
    ]);
    expect(results[0]).not.toContain("number 750");
    expect(results[1]).toContain('\n-button "Row number 750"\n+button "Row number 750!" [focused]\n');
    expect(results[1].length).toBeLessThan(500);
    expect(results[2]).toStartWith('Page "tea,Slash,500"');
  });

  test("a script that has changed is loaded anew, and nothing is left in the home or temp folder", async () => {
    let version = 0;
    const headers = { "content-type": "text/javascript", "cache-control": "max-age=3600" };
    const { url } = site({
      "/": `<body><script src="/app.js"></script><script>
        navigator.serviceWorker.register("/offline.js");
        navigator.serviceWorker.ready.then(() => document.body.append("installed"))</script>`,
      "/app.js": () => new Response(`console.log("version ${++version}")`, { headers }),
      "/offline.js": `onfetch = event => event.request.url.endsWith("app.js") &&
        event.respondWith(new Response('console.log("version 1")'))`,
    });
    const box = allowed("browser");
    // Too long for a socket in it.
    const TMPDIR = `${box.temp}/${"long".repeat(25)}`;
    box.sh(`mkdir ${TMPDIR}`);
    const open = browser("open", { url, wait_for: "installed" });
    const { results } = await box.tools([open, open], ["--yolo"], { env: { TMPDIR } });
    expect(results.map((text) => /version \d/.exec(text)?.[0])).toEqual(["version 1", "version 2"]);
    expect(box.sh(`find ~ ${TMPDIR} -type f -not -path '*/sui/*'`)).toBe("");
  });

  test("script errors, console output and failed requests are told once, and bounded", async () => {
    const { url } = site({
      "/": `<img src="/gone.png" alt="gone"><script src="/app.js"></script><p id="out"></p>`,
      "/app.js": `for (let i = 0; i < 500; i++) console.log("noise", i);
        console.error("bad", { code: 7 });
        const posted = fetch("/api", { method: "POST" });
        Promise.reject(new Error("nobody caught this"));
        new Worker("/worker.js").onerror = () => posted.then(() => out.append("worker failed"));
        cart.total;`,
      "/worker.js": `throw new Error("in the worker")`,
      "/api": () => new Response("no", { status: 500 }),
    });
    const { results } = await allowed("browser").tools([
      browser("open", { url, wait_for: "worker failed" }),
      browser("snapshot"),
    ]);
    expect(results[0]).toContain(`! Uncaught ReferenceError: cart is not defined at ${url}/app.js:6:9`);
    expect(results[0]).toContain(`! console.error: bad {code: 7} (${url}/app.js:2)`);
    expect(results[0]).toContain(`! POST ${url}/api: 500 Internal Server Error`);
    expect(results[0]).toContain(`! GET ${url}/gone.png: 404 Not Found`);
    expect(results[0]).toContain("Uncaught (in promise) Error: nobody caught this");
    expect(results.join()).toContain("in the worker");
    expect(results[0]).toMatch(/noise 9\n! and 490 more/);
    expect(results[0]).not.toContain("favicon");
    expect(results[1]).not.toContain("cart");
  });
});
