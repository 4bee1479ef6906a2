/** A rewound chat keeps all that its earlier messages rely on, and nothing of the later ones. */
import { expect, test } from "bun:test";
import { connect } from "../acp/lib.ts";
import { plainChat } from "../import/histories.ts";
import { Box } from "../lib/box.ts";
import { bash, call } from "../lib/model.ts";
import { bitmap, imagesIn } from "../ui/lib.ts";
import { Exa, HITS } from "../web/exa.ts";
import { filler, reads } from "./chat.ts";

/** Forks the newest chat before the message that starts with `label`, and returns the fork's id. */
async function rewind(box: Box, label: string) {
  const before = box.runs();
  const acp = await connect(box);
  const sessionId = before.at(-1);
  await acp.request("session/load", { sessionId, cwd: box.cwd, mcpServers: [] });
  acp.editor.answer = ({ options }) => options.find(({ name }: any) => name.startsWith(label))?.optionId;
  await acp.request("session/prompt", { sessionId, prompt: [{ type: "text", text: "/rewind" }] });
  return box.runs().find((id) => !before.includes(id))!;
}

test("output that was cut can still be read, and a source keeps its ID", async () => {
  const exa = new Exa();
  const box = new Box({ config: exa.config() });
  exa.answers.push(HITS, HITS.replaceAll("example", "other"));
  box.model.reply(bash("seq 20000"), call("web_search", { query: "one" }), "One.", "Two.");
  await box.sui(["--yolo", "-p", "first"]);
  const [id] = /out-\w+/.exec(box.model.last.results[0]!)!;
  await box.sui(["--resume", "latest", "-p", "second"]);

  const fork = await rewind(box, "second");
  box.model.reply(call("read_tool_output", { id }), call("web_search", { query: "two" }), "Three.");
  await box.sui(["--resume", fork, "-p", "third"]);
  const [output, found] = box.model.last.results.slice(-2);
  expect([output!.slice(0, 6), found!.match(/\bS\d\b/g)]).toEqual(["1\n2\n3\n", ["S3", "S4"]]);
});

test("a new image is shown, although later ones had pushed the old ones out", async () => {
  const picture = await new Bun.Image(bitmap(4, 4, 200)).png().buffer();
  const profile = "image_input = true\ncontext_window = 1000000";
  const box = new Box({ profile, config: "[memory]\ntail_tokens = 400000", files: { "a.png": picture } });
  const look = call("view_image", { path: "a.png" });
  box.model.reply("One.", ...Array(21).fill(look), "Two.");
  await box.sui(["-p", "first"]);
  await box.sui(["--resume", "latest", "-p", "second"]);

  const fork = await rewind(box, "second");
  box.model.reply(look, "Three.");
  await box.sui(["--resume", fork, "-p", "third"]);
  expect(imagesIn(box.model.last)).toEqual([picture]);
});

test("nothing is spent on an import's summaries that the user has not agreed to", async () => {
  const box = new Box();
  const talk = Array.from({ length: 1000 }, (_, i) => filler(`said-${i}`, 1000));
  box.write("chat.jsonl", plainChat("/project", talk));
  expect((await box.sui(["import", "chat.jsonl"])).stdout).toContain("would cost");

  const fork = await rewind(box, "said-998");
  box.model.reply(...reads(box, 3), "Done.");
  expect((await box.sui(["--resume", fork, "-p", "Read them."])).exit).toBe(0);
  expect(box.model.compactorRequests.filter(({ text }) => text.includes('<node at="0+'))).toEqual([]);
});
