#include "guests.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../platform.h"
#include "../report.h"
#include "system.h"

#define PLACE_FORM "X,Y[,Z[,HEADING]]"
#define TEND_INTERVAL (50 * SJ_MILLISECOND)
#define FARTHEST 1e9F

enum {
    /* Both from the top, since a game server counts from the bottom. */
    FIRST_ID = SJ_VOICE_RELAY_PLAYERS - 1,
    RADIO_CHANNEL = SJ_VOICE_NONE - 1,
    RADIO_PRIORITY = 100,
    PATH_SIZE = SJ_VOICE_NAME_SIZE + 16
};

static uint32_t id_of(const struct guests *guests, const struct guest *guest)
{
    return FIRST_ID - (uint32_t)(guest - guests->list);
}

static bool parse_place(const char *text, sj_voice_position *position)
{
    sj_voice_position place = {.size = sizeof place};
    float *fields[] = {&place.x, &place.y, &place.z, &place.heading};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        char *end;
        *fields[i] = strtof(text, &end);
        if (end == text || !(fabsf(*fields[i]) < FARTHEST)) return false;
        end += strspn(end, " \t\r");
        if (*end == '\0' && i > 0) {
            *position = place;
            return true;
        }
        if (*end != ',') return false;
        text = end + 1;
    }
    return false;
}

/* It becomes a file's name and a word in a command, so it has nothing that a shell would read. */
static bool is_name(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char)text[i];
        if (!isalnum(c) && c < 0x80 && (i == 0 || (c != '_' && c != '-'))) return false;
    }
    return length > 0 && length < SJ_VOICE_NAME_SIZE;
}

/* Ignores case, as some file systems do. */
static struct guest *find(struct guests *guests, const char *name)
{
    for (uint32_t i = 0; i < guests->count; i++)
        if (ini_same_word(name, guests->list[i].name)) return &guests->list[i];
    return NULL;
}

enum status guests_add(struct guests *guests, const char *text)
{
    struct guest guest = {.position = {.size = sizeof guest.position}};
    size_t length = strcspn(text, "@");
    if (!is_name(text, length))
        return misuse("--guest: '%s' needs a name of letters, digits, _ and -, up to %d bytes",
                      text, SJ_VOICE_NAME_SIZE - 1);
    if (text[length] && !parse_place(text + length + 1, &guest.position))
        return misuse("--guest: '%s' is not NAME@" PLACE_FORM ", as in bob@5,0", text);
    memcpy(guest.name, text, length);
    if (find(guests, guest.name)) return misuse("--guest: there are two called '%s'", guest.name);
    guests->list[guests->count++] = guest;
    return STATUS_OK;
}

/* A client may read the file at any moment, so it is never seen half written. */
static int write_token(const struct guest *guest, const sj_voice_token *token)
{
    char text[SJ_VOICE_TOKEN_TEXT_SIZE], path[PATH_SIZE], draft[PATH_SIZE];
    snprintf(path, sizeof path, "%s.voice", guest->name);
    snprintf(draft, sizeof draft, "%s.new.voice", guest->name);
    size_t length = strlen(sj_voice_token_encode(token, text));
    text[length++] = '\n';

    system_remove(draft);
    int error = platform_write_private(draft, text, length, false);
    sj_wipe(text, sizeof text);
    if (error == 0) error = system_replace(draft, path);
    if (error != 0) system_remove(draft);
    return error;
}

/* Returns NULL, or what went wrong. */
static const char *renew(struct guests *guests, struct guest *guest, uint64_t now)
{
    sj_voice_token token;
    sj_result result = sj_voice_relay_admit(guests->service->relay, id_of(guests, guest), NULL,
                                            SJ_VOICE_TOKEN_PRIVATE, guests->lifetime, &token);
    int error = result == SJ_OK ? write_token(guest, &token) : 0;
    sj_wipe(&token, sizeof token);
    const char *problem = result != SJ_OK ? sj_result_text(result) : error ? strerror(error) : NULL;
    guest->renew_at = now + (problem ? SJ_SECOND : guests->lifetime);
    return problem;
}

static sj_result place(struct guests *guests, const struct guest *guest)
{
    sj_voice_scene *scene = sj_voice_relay_scene(guests->service->relay);
    uint32_t id = id_of(guests, guest);
    sj_result result = sj_voice_scene_set_position(scene, id, &guest->position);
    if (result == SJ_OK) result = sj_voice_scene_set_name(scene, id, guest->name);
    if (result != SJ_OK || !guests->radio) return result;

    result = sj_voice_scene_set_channel(scene, RADIO_CHANNEL, SJ_VOICE_RADIO, RADIO_PRIORITY);
    if (result == SJ_OK) result = sj_voice_scene_join(scene, id, RADIO_CHANNEL);
    return result == SJ_OK ? sj_voice_scene_transmit(scene, id, RADIO_CHANNEL, true) : result;
}

static void print_invitations(struct guests *guests)
{
    struct relay_log *log = &guests->service->log;
    sj_address address = *sj_voice_relay_audio_address(guests->service->relay);
    bool everywhere = sj_address_classify(&address) == SJ_SCOPE_WILDCARD;
    if (everywhere) address = (sj_address){{127, 0, 0, 1}, address.port, SJ_FAMILY_IPV4};
    const char *quote = address.family == SJ_FAMILY_IPV6 ? "\"" : "";

    char text[SJ_ADDRESS_TEXT_SIZE], line[256];
    for (uint32_t i = 0; i < guests->count; i++) {
        const struct guest *guest = &guests->list[i];
        snprintf(line, sizeof line, "%s is player %u, at %g,%g:", guest->name,
                 (unsigned)id_of(guests, guest), (double)guest->position.x,
                 (double)guest->position.y);
        relay_log_result(log, line);
        snprintf(line, sizeof line, "  sanjuro talk --relay %s%s%s --token %s.voice", quote,
                 sj_address_format(&address, text), quote, guest->name);
        relay_log_result(log, line);
    }
    if (everywhere)
        relay_log_result(log, "On another machine, use a copy of the file, and this machine's "
                              "address for 127.0.0.1.");
    relay_log_result(log, "To move a guest, type NAME@" PLACE_FORM " and Enter.");
}

bool guests_admit(struct guests *guests, struct relay_service *service)
{
    guests->service = service;
    for (uint32_t i = 0; i < guests->count; i++) {
        struct guest *guest = &guests->list[i];
        sj_result result = place(guests, guest);
        const char *problem =
            result == SJ_OK ? renew(guests, guest, sj_now()) : sj_result_text(result);
        if (problem) {
            fail("cannot write %s.voice: %s", guest->name, problem);
            return false;
        }
    }
    if (guests->count > 0) print_invitations(guests);
    return true;
}

static void tell(struct guests *guests, const struct guest *guest, const char *deed)
{
    char line[256];
    snprintf(line, sizeof line, "%s %s", guest->name, deed);
    relay_log_line(&guests->service->log, RELAY_LOG_INFO, line);
}

void guests_handle(struct guests *guests, const sj_voice_event *event)
{
    uint32_t index = FIRST_ID - event->player;
    if (index >= guests->count) return;
    struct guest *guest = &guests->list[index];
    switch (event->kind) {
    case SJ_VOICE_EVENT_STARTED_TALKING: tell(guests, guest, "is talking"); break;
    case SJ_VOICE_EVENT_STOPPED_TALKING: tell(guests, guest, "stopped talking"); break;
    case SJ_VOICE_EVENT_DISCONNECTED: tell(guests, guest, "left"); break;
    case SJ_VOICE_EVENT_CONNECTED:
        tell(guests, guest, "joined");
        guest->renew_at = 0;
        break;
    case SJ_VOICE_EVENT_NEEDS_TOKEN: guest->renew_at = 0; break;
    default: break;
    }
}

static void obey(struct guests *guests, char *line)
{
    line += strspn(line, " \t\r");
    if (*line == '\0') return;
    char *rest = line + strcspn(line, "@ \t");
    if (*rest) *rest++ = '\0';
    struct guest *guest = find(guests, line);
    if (!guest || !parse_place(rest + strspn(rest, "@ \t"), &guest->position)) {
        caution(guest ? "to move a guest, type NAME@" PLACE_FORM : "no guest has that name");
        return;
    }
    char deed[128];
    const sj_voice_position *at = &guest->position;
    snprintf(deed, sizeof deed, "moved to %g,%g,%g, facing %g", (double)at->x, (double)at->y,
             (double)at->z, (double)at->heading);
    sj_voice_scene *scene = sj_voice_relay_scene(guests->service->relay);
    if (sj_voice_scene_set_position(scene, id_of(guests, guest), at) == SJ_OK)
        tell(guests, guest, deed);
}

static void read_moves(struct guests *guests)
{
    char bytes[512];
    size_t size = system_read_input(bytes, sizeof bytes);
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '\n') {
            guests->typed[guests->typed_length] = '\0';
            guests->typed_length = 0;
            obey(guests, guests->typed);
        } else if (bytes[i] == '\b') {
            if (guests->typed_length > 0) guests->typed_length--;
        } else if (guests->typed_length + 1 < sizeof guests->typed) {
            guests->typed[guests->typed_length++] = bytes[i];
        }
    }
}

void guests_tend(struct guests *guests, uint64_t now)
{
    for (uint32_t i = 0; i < guests->count; i++) {
        struct guest *guest = &guests->list[i];
        if (now < guest->renew_at) continue;
        const char *problem = renew(guests, guest, now);
        if (problem && !guest->write_failed) {
            char line[256];
            snprintf(line, sizeof line, "cannot write %s.voice: %s", guest->name, problem);
            relay_log_line(&guests->service->log, RELAY_LOG_ERROR, line);
        }
        guest->write_failed = problem != NULL;
    }
    if (guests->count == 0 || now < guests->next_tend) return;
    guests->next_tend = now + TEND_INTERVAL;
    read_moves(guests);
}
