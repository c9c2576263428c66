// glTF's names may be missing, repeated, or hold anything at all. A scene's may not.
#include "import/importer.h"
#include "util/utf8.h"

enum { LONGEST_NAME = 200 };

static void add_valid(text *out, const char *name) {
    for (const char *at = name; *at && out->length < LONGEST_NAME;) {
        size_t length = utf8_length(at);
        if (length == 0 || utf8_is_control(at) || *at == '*' || (*at == '$' && at == name)) {
            text_add_char(out, '_');
        } else {
            text_add_bytes(out, at, length);
        }
        at += length > 0 ? length : 1;
    }
}

const char *name_after(importer *job, string_map *taken, const model_node *node,
                       const char *suffix) {
    gltf_document *in = job->in;
    text name = {0};
    add_valid(&name, gltf_string(in, gltf_member(in, node->value, "name"), ""));
    if (name.length == 0) {
        text_format(&name, "node-%td", node - job->nodes);
    }
    text_add(&name, suffix);
    // Each name is stored with the last number that was tried after it.
    size_t stem = name.length;
    uint32_t *last = string_map_find(taken, text_string(&name), stem);
    while (last && !name.failed && string_map_find(taken, name.data, name.length)) {
        text_truncate(&name, stem);
        text_format(&name, "-%u", ++*last);
    }
    const char *kept = name.failed ? NULL : arena_string(&job->out.arena, name.data);
    text_free(&name);
    if (!kept || !string_map_add(taken, kept, 1)) {
        document_out_of_memory(in);
        return "";
    }
    return kept;
}
