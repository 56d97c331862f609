#include "ini_reader.h"

#include <string.h>

#include <sanjuro/token.h>

#include "ini_text.h"
#include "spelling.h"

#define SPACES " \t\v\f"

enum {
    MESSAGE_SIZE = 512,
    NAME_SIZE = 48
};

struct pass {
    struct ini_reader *reader;
    const char *rest; /* The text that is still to be read. */
    unsigned number;
    char line[INI_LINE_SIZE]; /* Without its indent and comment. */
    char section[NAME_SIZE];
    bool too_long;
    bool comment_touches; /* As in "a#b", where the sign may have been meant as text. */
};

static void warn(const struct ini_reader *reader, unsigned number, const char *name,
                 const char *complaint)
{
    const struct ini_source *source = reader->source;
    char line[2 * MESSAGE_SIZE];
    snprintf(line, sizeof line, "%.400s:%u: %s%s%s", source->name, number, name, *name ? ": " : "",
             complaint);
    for (char *c = line; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7f) *c = '?';
    if (source->warn) source->warn(source->context, line);
}

static size_t trimmed_length(const char *text, size_t length)
{
    while (length > 0 && strchr(SPACES, text[length - 1]))
        length--;
    return length;
}

static bool take_line(struct pass *pass)
{
    const char *start = pass->rest + strspn(pass->rest, SPACES);
    size_t whole = strcspn(start, "\n");
    pass->rest = start + whole + (start[whole] != '\0');
    pass->number++;

    size_t code = 0;
    while (code < whole && *start != '#' &&
           !strchr(pass->reader->format->comment_signs, start[code]))
        code++;
    size_t length = trimmed_length(start, code);
    pass->too_long = length >= sizeof pass->line;
    if (pass->too_long) return false;
    memcpy(pass->line, start, length);
    pass->line[length] = '\0';
    pass->comment_touches = length == code && code < whole;
    return true;
}

static bool is_quoted(const char *value)
{
    size_t length = strlen(value);
    return length >= 2 && strchr("\"'", *value) && value[length - 1] == *value;
}

static const char *value_of(char *value, const struct ini_key *key)
{
    if (!key->takes_hash) value[trimmed_length(value, strcspn(value, "#"))] = '\0';
    value += strspn(value, SPACES);
    if (!is_quoted(value)) return value;
    value[strlen(value) - 1] = '\0';
    return value + 1;
}

static const struct ini_key *find_key(const struct ini_format *format, const char *name)
{
    for (size_t i = 0; i < format->key_count; i++) {
        const char *known = format->keys[i].name;
        if (format->heeds_case ? strcmp(name, known) == 0 : ini_same_word(name, known))
            return &format->keys[i];
    }
    return NULL;
}

static void warn_unknown(const struct pass *pass, const char *name)
{
    const struct ini_format *format = pass->reader->format;
    char shown[NAME_SIZE], lower[NAME_SIZE] = "", complaint[MESSAGE_SIZE] = "unknown key";
    /* One word only: where a '=' was forgotten, the next may be a secret. */
    snprintf(shown, sizeof shown, "%.*s", (int)strcspn(name, SPACES), name);
    for (size_t i = 0; i + 1 < sizeof lower && name[i]; i++)
        lower[i] = ini_lower(name[i]);

    struct guess guess = {.typed = lower};
    for (size_t i = 0; i < format->key_count; i++)
        guess_consider(&guess, format->keys[i].name);
    if (guess.best)
        snprintf(complaint, sizeof complaint, "unknown key; did you mean '%s'?", guess.best);
    warn(pass->reader, pass->number, shown, complaint);
}

static void store(const struct pass *pass, const struct ini_key *key, const char *value)
{
    struct ini_reader *reader = pass->reader;
    unsigned *line = &reader->lines[key - reader->format->keys];
    char before[INI_LINE_SIZE], after[INI_LINE_SIZE], complaint[MESSAGE_SIZE] = "";
    struct ini_remark remark = {""};

    /* The last duplicate wins, even if it is empty or bad. */
    ini_value_copy(key, reader->settings, reader->defaults);
    ini_value_write(key, reader->settings, before);
    bool good =
        *value && ini_value_read(key, reader->format->manner, value, reader->settings, &remark);
    ini_value_write(key, reader->settings, after);
    *line = good ? pass->number : 0;

    if (key->why_fixed) {
        ini_value_copy(key, reader->settings, reader->defaults);
        if (*value && (!good || strcmp(before, after) != 0))
            snprintf(complaint, sizeof complaint, "does nothing: %s", key->why_fixed);
    } else if (*remark.text) {
        snprintf(complaint, sizeof complaint, "%s; using %.60s", remark.text,
                 good ? after : "the default");
    } else if (pass->comment_touches && key->type == INI_SECRET) {
        snprintf(complaint, sizeof complaint, "cut short at a ';' or '#', which starts a comment");
    }
    if (*complaint) warn(reader, pass->number, key->name, complaint);
}

static void take_pair(struct pass *pass, const char *name, char *value)
{
    const struct ini_format *format = pass->reader->format;
    const struct ini_key *key = find_key(format, name);
    if (!key) {
        warn_unknown(pass, name);
    } else if (format->ignores_sections || ini_same_word(pass->section, key->section)) {
        store(pass, key, value_of(value, key));
    } else {
        char complaint[MESSAGE_SIZE];
        snprintf(complaint, sizeof complaint, "ignored here: it belongs under [%s]", key->section);
        warn(pass->reader, pass->number, key->name, complaint);
    }
}

static void read_line(struct pass *pass)
{
    char *line = pass->line, *end = line + strcspn(line, *line == '[' ? "]" : "=:");
    if (*line == '\0') return;
    if (*end == '\0') {
        /* The line is not quoted, because it may hold a secret. */
        warn(pass->reader, pass->number, "", "ignored: not '[section]' or 'key = value'");
        return;
    }
    line[trimmed_length(line, (size_t)(end - line))] = '\0';
    if (*line == '[')
        snprintf(pass->section, sizeof pass->section, "%.*s", NAME_SIZE - 1,
                 line + 1 + strspn(line + 1, SPACES));
    else
        take_pair(pass, line, end + 1);
}

bool ini_read(struct ini_reader *reader, sj_error *error)
{
    const struct ini_source *source = reader->source;
    if (!source->file) return true;

    const char *problem;
    char *text = ini_text_read(source->file, &problem);
    struct pass pass = {.reader = reader, .rest = text};
    while (text && *pass.rest && take_line(&pass))
        read_line(&pass);
    ini_text_free(text);
    sj_wipe(pass.line, sizeof pass.line);

    /* Skipping a long line could leave a port without its secret. */
    if (pass.too_long)
        snprintf(error->message, sizeof error->message, "%.180s:%u: the line is over %d bytes",
                 source->name, pass.number, INI_LINE_SIZE - 1);
    else if (problem)
        snprintf(error->message, sizeof error->message, "%.180s: %s", source->name, problem);
    return !pass.too_long && !problem;
}

static unsigned line_of(const struct ini_reader *reader, const char *name)
{
    const struct ini_key *key = find_key(reader->format, name);
    return key ? reader->lines[key - reader->format->keys] : 0;
}

bool ini_was_given(const struct ini_reader *reader, const char *name)
{
    return line_of(reader, name) != 0;
}

void ini_warn_about(const struct ini_reader *reader, const char *name, const char *complaint)
{
    warn(reader, line_of(reader, name), name, complaint);
}

void ini_write(const struct ini_format *format, const void *settings, ini_line_fn put,
               void *context)
{
    const char *section = "";
    char value[INI_LINE_SIZE], line[NAME_SIZE + INI_LINE_SIZE];
    for (size_t i = 0; i < format->key_count; i++) {
        const struct ini_key *key = &format->keys[i];
        if (key->why_fixed) continue;
        if (strcmp(section, key->section) != 0) {
            if (*section) put(context, "");
            section = key->section;
            snprintf(line, sizeof line, "[%s]", section);
            put(context, line);
        }
        ini_value_write(key, settings, value);
        /* Reading would strip such a value's own quotes or spaces. */
        bool is_padded =
            *value && (strchr(SPACES, *value) || strchr(SPACES, value[strlen(value) - 1]));
        const char *quote = is_padded || is_quoted(value) ? "\"" : "";
        snprintf(line, sizeof line, "%s =%s%s%s%s", key->name, *value ? " " : "", quote, value,
                 quote);
        put(context, line);
    }
}
