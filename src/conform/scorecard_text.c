// A scorecard for a terminal, as Markdown, and as JSON Lines.
#include "conform/scorecard.h"

enum { LABEL_WIDTH = 24, CELL_WIDTH = 19, MOST_FINDINGS = 3, MOST_LINES_OF_A_CRASH = 20 };

// Adds one line of users' text as it is to be shown.
static void add_plain(text *out, const char *line, size_t length) {
    text copy = {0};
    text_add_bytes(&copy, line, length);
    text_add_printable(out, text_string(&copy), "");
    text_free(&copy);
}

// ---- Tables

typedef struct table {
    const scorecard *card;
    bool markdown;
    text *out;
} table;

static void add_markdown(text *out, const char *string) {
    text plain = {0};
    text_add_printable(&plain, string, "");
    for (const char *at = text_string(&plain); *at; at++) {
        text_add(out, strchr("\\`*_[]<>|&~", *at) ? "\\" : "");
        text_add_char(out, *at);
    }
    text_free(&plain);
}

static void add_cell(const table *t, const char *content, size_t width, bool last) {
    size_t start = t->out->length;
    if (t->markdown) {
        text_add(t->out, "| ");
        add_markdown(t->out, content);
        text_add(t->out, last ? " |\n" : " ");
        return;
    }
    text_add_printable(t->out, content, "");
    size_t used = t->out->length - start;
    text_format(t->out, "%*s", last ? 0 : (int)(used < width ? width - used : 1), last ? "\n" : "");
}

static void add_engine_cell(const table *t, const char *content, size_t engine_at) {
    size_t width = strlen(t->card->labels[engine_at]) + 2;
    add_cell(t, content, width > CELL_WIDTH ? width : CELL_WIDTH,
             engine_at + 1 == t->card->engine_count);
}

static void add_row(const table *t, const char *label, scene_span scenes) {
    text_add(t->out, t->markdown ? "" : "  ");
    add_cell(t, label, LABEL_WIDTH - 2, false);
    for (size_t e = 0; e < t->card->engine_count; e++) {
        text tally = {0};
        scorecard_add_tally(t->card, scenes, e, &tally);
        add_engine_cell(t, text_string(&tally), e);
        text_free(&tally);
    }
}

static void add_table(const table *t, demand by) {
    const scorecard *card = t->card;
    scene_span all = scorecard_section(card, by);
    if (all.first == all.end) {
        return;
    }
    add_cell(t, scorecard_title(by), LABEL_WIDTH, false);
    for (size_t e = 0; e < card->engine_count; e++) {
        add_engine_cell(t, card->labels[e], e);
    }
    for (size_t e = 0; t->markdown && e <= card->engine_count; e++) {
        text_add(t->out, e == card->engine_count ? "|---|\n" : "|---");
    }
    for (scene_span row = {0, all.first}; row.end < all.end;) {
        row = scorecard_row(card, row.end);
        add_row(t, card->suite->scenes.items[row.first].subject, row);
    }
    add_row(t, "all", all);
    text_add_char(t->out, '\n');
}

void scorecard_write_markdown(const scorecard *card, text *out) {
    add_table(&(table){card, true, out}, DEMAND_MECHANICS);
    add_table(&(table){card, true, out}, DEMAND_RULES);
    for (size_t e = 0; e < card->engine_count; e++) {
        text_add(out, "- **");
        add_markdown(out, card->labels[e]);
        text_add(out, "**: ");
        add_markdown(out, scorecard_about(card->engines[e]));
        text_add_char(out, '\n');
    }
}

// ---- For a terminal

static void add_lines(text *out, const char *lines, size_t most) {
    size_t count = 0;
    for (size_t length; *lines; lines += length + (lines[length] == '\n'), count++) {
        length = strcspn(lines, "\n");
        if (count < most) {
            text_add(out, length > 0 ? "    " : "");
            add_plain(out, lines, length);
            text_add_char(out, '\n');
        }
    }
    if (count > most) {
        text_format(out, "    and %zu more\n", count - most);
    }
}

// Another engine is free to differ from physsim's rules, so that is no failure.
static void add_failure(const scorecard *card, size_t scene_at, size_t engine_at, text *out) {
    const conform_scene *subject = &card->suite->scenes.items[scene_at];
    const score *one = scorecard_at(card, scene_at, engine_at);
    const engine *chosen = card->engines[engine_at];
    bool differs = one->result == OUTCOME_FAILED && chosen && subject->by == DEMAND_RULES;
    text_format(out, "%s %s, ", differs ? "differs" : "FAIL", card->labels[engine_at]);
    text_add_printable(out, subject->subject, "");
    text_add(out, ": ");
    text_add_printable(out, subject->name, "");
    text_add_char(out, '\n');
    add_lines(out, text_string(&one->description), SIZE_MAX);
    add_lines(out, text_string(&one->findings),
              one->result == OUTCOME_FAILED ? MOST_FINDINGS : MOST_LINES_OF_A_CRASH);
}

// A feature, or an adapter's own words, and how many scenes were skipped for want of it.
typedef struct lack {
    const char *what;
    size_t length, scenes;
} lack;

typedef ARRAY(lack) lack_list;

static bool count_lack(lack_list *lacks, const char *what, size_t length) {
    for (size_t i = 0; i < lacks->count; i++) {
        if (lacks->items[i].length == length && strncmp(lacks->items[i].what, what, length) == 0) {
            lacks->items[i].scenes++;
            return true;
        }
    }
    return ARRAY_PUSH(*lacks, (lack){what, length, 1});
}

// A reason is "NAME lacks " and then a phrase, or features with commas between them.
static bool count_reason(lack_list *lacks, const char *reason) {
    const char *at = strstr(reason, " lacks ");
    at = at ? at + strlen(" lacks ") : reason;
    for (size_t word; word = strcspn(at, ", \n"), strncmp(at + word, ", ", 2) == 0;
         at += word + 2) {
        if (!count_lack(lacks, at, word)) {
            return false;
        }
    }
    return count_lack(lacks, at, strcspn(at, "\n"));
}

static void add_skips(const scorecard *card, size_t engine_at, text *out) {
    lack_list lacks = {0};
    for (size_t i = 0; i < card->suite->scenes.count; i++) {
        const score *one = scorecard_at(card, i, engine_at);
        out->failed |=
            one->result == OUTCOME_SKIPPED && !count_reason(&lacks, text_string(&one->findings));
    }
    if (lacks.count > 0) {
        text_format(out, "skipped where %s lacks: ", card->labels[engine_at]);
    }
    for (size_t i = 0; i < lacks.count; i++) {
        add_plain(out, lacks.items[i].what, lacks.items[i].length);
        text_format(out, " (%zu)%s", lacks.items[i].scenes, i + 1 < lacks.count ? "; " : "\n");
    }
    free(lacks.items);
}

void scorecard_write_text(const scorecard *card, text *out) {
    for (size_t e = 0; e < card->engine_count; e++) {
        size_t start = out->length;
        for (size_t i = 0; i < card->suite->scenes.count; i++) {
            if (outcome_is_failure(scorecard_at(card, i, e)->result)) {
                add_failure(card, i, e, out);
            }
        }
        add_skips(card, e, out);
        text_add(out, out->length > start ? "\n" : "");
    }
    add_table(&(table){card, false, out}, DEMAND_MECHANICS);
    add_table(&(table){card, false, out}, DEMAND_RULES);
    for (size_t e = 0; e < card->engine_count; e++) {
        text_format(out, "%s: ", card->labels[e]);
        text_add_printable(out, scorecard_about(card->engines[e]), "");
        text_add_char(out, '\n');
    }
    text_add(out, "The scenes are in ");
    text_add_printable(out, card->suite->folder, "");
    text_add_char(out, '\n');
}

// ---- For programs

void scorecard_write_json_lines(const scorecard *card, text *out) {
    for (size_t i = 0; i < card->suite->scenes.count * card->engine_count; i++) {
        const conform_scene *subject = &card->suite->scenes.items[i / card->engine_count];
        const char *const members[][2] = {
            {"engine", card->labels[i % card->engine_count]},
            {"scene", subject->name},
            {"path", subject->path},
            {"demand", demand_name(subject->by)},
            {"subject", subject->subject},
            {"result", score_word(&card->scores[i])},
            {"findings", text_string(&card->scores[i].findings)},
        };
        for (size_t k = 0; k < COUNT_OF(members); k++) {
            text_format(out, "%c\"%s\":", k == 0 ? '{' : ',', members[k][0]);
            text_add_quoted(out, members[k][1]);
        }
        text_add(out, "}\n");
    }
}
