// A scorecard as one page. It holds the viewer once, and each replay's data.
#include "conform/scorecard.h"

#include "util/markup.h"
#include "view/page.h"

// The viewer opens in a frame, which inherits this policy.
static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; frame-src blob:; "
    "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:\">\n"
    "<link rel=\"icon\" href=\"data:,\">\n<title>Conformance &middot; physsim</title>\n<style>\n"
    ":root { color-scheme: light dark; font: 14px/1.45 system-ui, sans-serif; }\n"
    "body { margin: 2em auto; padding: 0 1em; max-width: 100em; }\n"
    "table { border-collapse: collapse; table-layout: fixed; width: 100%; }\n"
    "th, td { border: 1px solid #8885; padding: .35em .6em; text-align: left;\n"
    "         vertical-align: top; overflow-wrap: anywhere; }\n"
    "thead th { position: sticky; top: 0; background: Canvas; }\n"
    ".passed { background: #2a52; } .failed, .crashed { background: #e433; }\n"
    ".rules .failed { background: #ea13; } .skipped, small { color: #888; }\n"
    "small { display: block; font-weight: normal; font-size: inherit; }\n"
    "td p { margin: .4em 0; } td p span { display: block; } pre { white-space: pre-wrap; }\n"
    "dialog { width: 96vw; height: 94vh; max-width: none; max-height: none; padding: 0; }\n"
    "dialog[open] { display: flex; flex-direction: column; } iframe { flex: 1; border: 0; }\n"
    "</style>\n</head>\n<body>\n<h1>Conformance</h1>\n"
    "<p>A cell gives the scenes that passed, out of those that the engine can run. Another engine "
    "is free to differ from physsim's own rules.</p>\n";

static const char player[] =
    "<dialog><form method=\"dialog\"><button>Close the replay</button></form>"
    "<iframe title=\"The replay\"></iframe></dialog>\n<script>\n"
    "const dialog = document.querySelector(\"dialog\"), frame = dialog.lastChild;\n"
    "const viewer = JSON.parse(document.getElementById(\"viewer\").textContent);\n"
    "for (const button of document.querySelectorAll(\"td button\")) {\n"
    "  button.onclick = () => {\n"
    "    const page = viewer.replace('\"REPLAY\"', () => button.nextSibling.textContent);\n"
    "    dialog.showModal();\n"
    "    frame.src = URL.createObjectURL(new Blob([page], {type: \"text/html\"}));\n"
    "    frame.focus();\n"
    "  };\n"
    "}\n"
    "dialog.onclose = () => {\n"
    "  URL.revokeObjectURL(frame.src);\n"
    "  frame.src = \"about:blank\";\n"
    "};\n</script>\n";

static void add_element(text *out, const char *open, const char *content, const char *close) {
    text_add(out, open);
    markup_add(out, content, strlen(content));
    text_add(out, close);
}

static void begin_table(const scorecard *card, demand by, const char *corner, text *out) {
    text_format(out, "<table class=\"%s\">\n", demand_name(by));
    add_element(out, "<thead><tr><th>", corner, "</th>");
    for (size_t e = 0; e < card->engine_count; e++) {
        add_element(out, "<th>", card->labels[e], "</th>");
    }
    text_add(out, "</tr></thead>\n");
}

// ---- The summary

static void add_tallies(const scorecard *card, scene_span scenes, text *out) {
    for (size_t e = 0; e < card->engine_count; e++) {
        text tally = {0};
        size_t failed = scorecard_add_tally(card, scenes, e, &tally);
        bool ran = strchr(text_string(&tally), '/') != NULL;
        text_format(out, "<td class=\"%s\">%s</td>",
                    failed > 0 ? "failed"
                    : ran      ? "passed"
                               : "skipped",
                    text_string(&tally));
        text_free(&tally);
    }
    text_add(out, "</tr>\n");
}

static void add_summary(const scorecard *card, demand by, scene_span all, text *out) {
    add_element(out, "<h2>", scorecard_title(by), "</h2>\n");
    begin_table(card, by, "subject", out);
    for (scene_span row = {0, all.first}; row.end < all.end;) {
        row = scorecard_row(card, row.end);
        text_format(out, "<tr><th><a href=\"#row-%zu\">", row.first);
        add_element(out, "", card->suite->scenes.items[row.first].subject, "</a></th>");
        add_tallies(card, row, out);
    }
    text_add(out, "<tr><th>all</th>");
    add_tallies(card, all, out);
    text_add(out, "</table>\n");
}

// ---- Each scene

// Sets the expected value of a verdict under the measured one.
static void add_finding(const char *line, size_t length, text *out) {
    static const char mark[] = ", expected ";
    size_t split = length;
    for (size_t i = 0; i + strlen(mark) <= length; i++) {
        split = strncmp(line + i, mark, strlen(mark)) == 0 ? i : split;
    }
    text_add(out, "<p><span>");
    markup_add(out, line, split);
    if (split < length) {
        text_add(out, "</span><span><b>expected</b> ");
        markup_add(out, line + split + strlen(mark), length - split - strlen(mark));
    }
    text_add(out, "</span></p>");
}

static void add_score(const score *one, text *out) {
    const char *findings = text_string(&one->findings);
    text_format(out, "<td class=\"%s\"><b>%s</b> ", score_word(one), score_word(one));
    if (one->replay.length > 0) {
        text_format(out, "<button>Replay</button><script type=\"application/json\">%s</script>",
                    one->replay.data);
    }
    if (one->result == OUTCOME_CRASHED) {
        add_element(out, "<pre>", findings, "</pre>");
        findings = "";
    }
    for (size_t length; *findings; findings += length + (findings[length] == '\n')) {
        length = strcspn(findings, "\n");
        add_finding(findings, length, out);
    }
    text_add(out, "</td>");
}

static void add_scenes(const scorecard *card, scene_span row, text *out) {
    const conform_scene *scenes = card->suite->scenes.items;
    text_format(out, "<h2 id=\"row-%zu\">", row.first);
    add_element(out, "", scorecard_title(scenes[row.first].by), ": ");
    add_element(out, "", scenes[row.first].subject, "</h2>\n");
    begin_table(card, scenes[row.first].by, "scene", out);
    for (size_t i = row.first; i < row.end; i++) {
        const text *description = &scorecard_at(card, i, 0)->description;
        for (size_t e = 1; e < card->engine_count && description->length == 0; e++) {
            description = &scorecard_at(card, i, e)->description; // A crash leaves none.
        }
        add_element(out, "<tr><th>", scenes[i].name, "");
        add_element(out, "<small>", text_string(description), "</small></th>");
        for (size_t e = 0; e < card->engine_count; e++) {
            add_score(scorecard_at(card, i, e), out);
        }
        text_add(out, "</tr>\n");
    }
    text_add(out, "</table>\n");
}

static void add_viewer(text *out) {
    text quoted = {0};
    text_add_quoted(&quoted, page_without_replay());
    text_add(out, "<script id=\"viewer\" type=\"application/json\">");
    page_add_json(&quoted, out);
    text_add(out, "</script>\n");
    text_add(out, player);
    text_free(&quoted);
}

void scorecard_write_html(const scorecard *card, text *out) {
    text_add(out, head);
    for (demand by = DEMAND_MECHANICS; by < DEMAND_COUNT; by++) {
        scene_span all = scorecard_section(card, by);
        if (all.first < all.end) {
            add_summary(card, by, all, out);
        }
    }
    text_add(out, "<h2>Settings</h2>\n<dl>\n");
    for (size_t e = 0; e < card->engine_count; e++) {
        add_element(out, "<dt>", card->labels[e], "</dt>");
        add_element(out, "<dd>", scorecard_about(card->engines[e]), "</dd>\n");
    }
    text_add(out, "</dl>\n");
    for (scene_span row = {0, 0}; row.end < card->suite->scenes.count;) {
        row = scorecard_row(card, row.end);
        add_scenes(card, row, out);
    }
    add_viewer(out);
    text_add(out, "</body>\n</html>\n");
}
