#include "token_file.h"

#include <errno.h>
#include <string.h>

#include <sanjuro/token.h>

#include "../platform.h"
#include "../secrets.h"

#define READ_INTERVAL (200 * SJ_MILLISECOND)

static bool read_token_from(FILE *in, sj_voice_token *token, sj_error *problem)
{
    uint8_t bytes[4096];
    /* Unbuffered, so that the only copy is the one wiped below. */
    setvbuf(in, NULL, _IONBF, 0);
    size_t size = fread(bytes, 1, sizeof bytes, in);
    bool good = false;
    if (ferror(in))
        snprintf(problem->message, sizeof problem->message, "%s", strerror(errno));
    else if (size == sizeof bytes)
        *problem = (sj_error){"too long to be a voice token"};
    else
        good = sj_voice_token_decode(bytes, size, token, problem) == SJ_OK;
    sj_wipe(bytes, size);
    return good;
}

static bool load(const char *path, sj_voice_token *token, sj_error *error)
{
    FILE *in = is_standard_stream(path) ? stdin : platform_open(path);
    sj_error problem;
    if (!in) snprintf(problem.message, sizeof problem.message, "%s", strerror(errno));
    bool good = in && read_token_from(in, token, &problem);
    if (in && in != stdin) fclose(in);
    if (good) return true;

    /* Quoting such a path would put a secret in someone's log. */
    if (!in && (looks_like_a_secret(path) || strncmp(path, "2.1:", 4) == 0))
        *error =
            (sj_error){"that looks like the token itself; give its file, or - for standard input"};
    else
        snprintf(error->message, sizeof error->message, "%.100s: %.150s", path, problem.message);
    return false;
}

bool token_file_load(struct token_file *file, sj_error *error)
{
    return load(file->path, &file->token, error);
}

/* True if it holds another token now. */
static bool read_again(struct token_file *file)
{
    sj_voice_token token;
    sj_error ignored; /* It may be in the middle of being copied. */
    if (is_standard_stream(file->path) || !platform_is_file(file->path) ||
        !load(file->path, &token, &ignored))
        return false;
    bool changed = memcmp(token.secret, file->token.secret, sizeof token.secret) != 0;
    file->replaced |= changed;
    file->token = token;
    sj_wipe(&token, sizeof token);
    return changed;
}

void token_file_update(struct token_file *file, sj_voice_client *client, uint64_t now)
{
    if (!file->path || now < file->next_read) return;
    file->next_read = now + READ_INTERVAL;

    sj_voice_client_status link = {.size = sizeof link};
    sj_voice_client_read_status(client, &link);
    /* A change during a handshake may be that handshake's own doing. */
    if (link.state == SJ_VOICE_CLIENT_CONNECTING && link.trouble == SJ_VOICE_TROUBLE_NONE) return;
    bool changed = read_again(file);
    /* A guest's file is replaced as soon as its token is spent: using each would never end. */
    if (link.state != SJ_VOICE_CLIENT_CONNECTED || changed)
        sj_voice_client_offer_token(client, &file->token);
}
