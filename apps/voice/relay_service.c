#include "relay_service.h"

#include <inttypes.h>
#include <string.h>

#include "../platform.h"
#include "../report.h"
#include "config_file.h"

bool relay_service_configure(struct relay_service *service, const char *path)
{
    struct ini_source source = {.warn = relay_log_early, .context = &service->log};
    if (!config_file_open(&source, path, "voice.ini")) return false;
    if (!source.file) fputs("sanjuro: there is no voice.ini here, so the defaults apply\n", stderr);

    sj_error error;
    bool loaded = relay_ini_read(&source, &service->ini, &error);
    config_file_close(&source);
    if (!loaded) fail("%s", error.message);
    return loaded;
}

static const char *join_address(const char *host, uint32_t port, char text[SJ_ADDRESS_TEXT_SIZE])
{
    snprintf(text, SJ_ADDRESS_TEXT_SIZE, strchr(host, ':') ? "[%.45s]:%u" : "%.45s:%u", host,
             (unsigned)(uint16_t)port);
    return text;
}

/* The library's complaints name its own fields, which the operator knows by other names. */
static void explain(struct relay_service *service, sj_result result, const sj_error *error)
{
    static const struct {
        const char *field, *key;
    } names[] = {
        {"audio_address", "bind_address, audio_port"},
        {"control_address", "control_bind_address, control_port"},
        {"a control_secret", "an ipc_secret"},
        {"control_secret", "ipc_secret"},
    };
    char line[512] = "";
    size_t used = 0;
    for (const char *c = error->message; *c && used < sizeof error->message + 128;) {
        size_t i = 0;
        while (i < COUNT_OF(names) && strncmp(c, names[i].field, strlen(names[i].field)) != 0)
            i++;
        if (i == COUNT_OF(names)) {
            line[used++] = *c++;
            continue;
        }
        used += (size_t)snprintf(line + used, sizeof line - used, "%s", names[i].key);
        c += strlen(names[i].field);
    }
    if (result == SJ_ERR_SYSTEM && strstr(line, "in use"))
        snprintf(line + used, sizeof line - used, "; is another relay running?");
    relay_log_failure(&service->log, line);
}

static void print_address(struct relay_service *service, const char *label,
                          const sj_address *address)
{
    char text[SJ_ADDRESS_TEXT_SIZE], line[128];
    snprintf(line, sizeof line, "%s %s", label, sj_address_format(address, text));
    relay_log_result(&service->log, line);
}

bool relay_service_start(struct relay_service *service)
{
    struct relay_ini *ini = &service->ini;
    char audio[SJ_ADDRESS_TEXT_SIZE], control[SJ_ADDRESS_TEXT_SIZE];
    relay_log_open(&service->log, ini);
    sj_voice_relay_config config = {
        .size = sizeof config,
        .max_sessions = ini->max_players,
        .token_lifetime_seconds = ini->token_ttl_seconds,
        .audio_address = join_address(ini->bind_address, ini->audio_port, audio),
        .control_address = join_address(ini->control_bind_address, ini->control_port, control),
        .control_secret = ini->ipc_secret[0] ? ini->ipc_secret : NULL,
        .settings = &ini->settings,
        .context = &service->log,
        .log = relay_log_library,
    };
    if (!ini->ip_secondary_check) config.flags |= SJ_VOICE_RELAY_NO_IP_CHECK;
    if (!ini->loopback_exempt) config.flags |= SJ_VOICE_RELAY_CHECK_LOOPBACK;
    if (ini->split_meta) config.flags |= SJ_VOICE_RELAY_SPLIT_META;

    /* Before the ports open, because whoever sees that may signal at once. */
    platform_catch_interrupts();
    sj_error error;
    sj_result result = sj_voice_relay_create(&config, &service->relay, &error);
    sj_wipe(ini->ipc_secret, sizeof ini->ipc_secret);
    if (result != SJ_OK) {
        explain(service, result, &error);
        return false;
    }
    print_address(service, "listening on", sj_voice_relay_audio_address(service->relay));
    print_address(service, "control on", sj_voice_relay_control_address(service->relay));
    service->next_stats =
        ini->log_audio_stats ? sj_now() + ini->stats_interval_seconds * SJ_SECOND : SJ_NEVER;
    return true;
}

static void log_stats(struct relay_service *service)
{
    char line[2048];
    int used = snprintf(line, sizeof line, "stats: sessions=%" PRIu32,
                        sj_voice_relay_session_count(service->relay));
    for (sj_voice_counter counter = 0; sj_voice_counter_name(counter); counter++) {
        uint64_t total = sj_voice_relay_counter(service->relay, counter);
        if (total > 0 && (size_t)used < sizeof line)
            used += snprintf(line + used, sizeof line - (size_t)used, " %s=%" PRIu64,
                             sj_voice_counter_name(counter), total);
    }
    relay_log_line(&service->log, RELAY_LOG_INFO, line);
}

bool relay_service_step(struct relay_service *service, uint64_t end)
{
    uint64_t now = sj_now();
    uint64_t left = end > now ? end - now : 0;
    sj_voice_relay_wait(service->relay, left < LONGEST_WAIT_NS ? left : LONGEST_WAIT_NS);
    now = sj_now();
    if (sj_voice_relay_update(service->relay, now) != SJ_OK) {
        relay_log_failure(&service->log, "cannot receive: a socket has failed");
        return false;
    }
    if (now >= service->next_stats) {
        service->next_stats = now + service->ini.stats_interval_seconds * SJ_SECOND;
        log_stats(service);
    }
    return true;
}

const sj_voice_event *relay_service_poll(struct relay_service *service)
{
    static const char *const deeds[] = {
        [SJ_VOICE_EVENT_STARTED_TALKING] = "started talking",
        [SJ_VOICE_EVENT_STOPPED_TALKING] = "stopped talking",
        [SJ_VOICE_EVENT_KEY_DOWN] = "keyed channel",
        [SJ_VOICE_EVENT_KEY_UP] = "released channel",
        [SJ_VOICE_EVENT_NEEDS_TOKEN] = "needs a token",
    };
    const sj_voice_event *event = sj_voice_relay_poll(service->relay);
    if (event && (size_t)event->kind < COUNT_OF(deeds) && deeds[event->kind]) {
        char line[80], channel[16] = "";
        if (event->channel != SJ_VOICE_NONE)
            snprintf(channel, sizeof channel, " %" PRIu32, event->channel);
        snprintf(line, sizeof line, "player %" PRIu32 " %s%s", event->player, deeds[event->kind],
                 channel);
        relay_log_line(&service->log, RELAY_LOG_DEBUG, line);
    }
    return event;
}

void relay_service_stop(struct relay_service *service)
{
    if (service->relay) relay_log_result(&service->log, "stopped");
    for (sj_voice_counter counter = 0; service->relay && sj_voice_counter_name(counter);
         counter++) {
        char line[80];
        uint64_t total = sj_voice_relay_counter(service->relay, counter);
        snprintf(line, sizeof line, "  %-30s%12" PRIu64, sj_voice_counter_name(counter), total);
        if (total > 0 || counter == SJ_VOICE_COUNTER_FRAMES_ACCEPTED)
            relay_log_result(&service->log, line);
    }
    sj_voice_relay_destroy(service->relay);
    relay_log_close(&service->log);
    sj_wipe(service, sizeof *service);
}
