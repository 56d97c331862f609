/* sanjuro serve */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include <sanjuro/sanjuro.h>

#include "echo_schema.h"
#include "fleet/uplink.h"
#include "mirror.h"
#include "options.h"
#include "platform.h"
#include "report.h"
#include "secrets.h"

/* No reply from the matcher or Agones ends a wait, so they are looked for this often. */
#define UPLINK_WAIT_NS (50 * SJ_MILLISECOND)

struct settings {
    const char *key_path, *previous_key_path, *bind_address;
    struct address_list public_addresses;
    uint64_t protocol_id, max_clients, dscp, duration, drain;
    int32_t token_lifetime;
    const char *rejoin_name;
    uint32_t rejoin;
    bool messages, allow_rebind, quiet;
    struct uplink_options uplink;
};

struct keys {
    uint8_t current[SJ_KEY_SIZE], previous[SJ_KEY_SIZE];
};

struct host {
    struct settings settings;
    sj_server *server;
    struct uplink *uplink; /* NULL without --matcher and --agones. */
    struct mirror_tally tally;
    bool draining;
};

static enum status choose_rejoin(struct settings *s)
{
    static const char *const names[] = {
        [SJ_REJOIN_WAIT] = "wait", [SJ_REJOIN_REFUSE] = "refuse", [SJ_REJOIN_REPLACE] = "replace"};
    if (!s->rejoin_name) return STATUS_OK;
    for (s->rejoin = 0; s->rejoin < COUNT_OF(names); s->rejoin++)
        if (strcmp(s->rejoin_name, names[s->rejoin]) == 0) return STATUS_OK;
    return misuse("--rejoin: must be wait, refuse or replace");
}

static bool parse(char **args, struct settings *s, enum status *status)
{
    const struct option options[] = {
        key_option(&s->key_path),
        {"--previous-key", NULL, "FILE", "accept tokens under this key too",
         .text = &s->previous_key_path},
        protocol_id_option(&s->protocol_id),
        {"--bind", NULL, "ADDR", "where to listen; [::]:PORT takes both families, port 0 any port",
         .address = &s->bind_address, .required = true, .writes_port = true},
        {"--public", NULL, "ADDR", "what tokens call this server (default: the address reached)",
         .addresses = &s->public_addresses},
        {"--max-clients", NULL, "N", "how many can be connected at once (default 256)",
         .number = &s->max_clients, .min = 1, .max = 1 << 20},
        {"--messages", NULL, NULL, "echo messages and blocks, not bare packets",
         .on = &s->messages},
        {"--token-lifetime", NULL, "TIME", "how long your tokens live (default 30s)",
         .seconds = &s->token_lifetime},
        {"--allow-rebind", NULL, NULL, "let a connection follow its client to a new address",
         .on = &s->allow_rebind},
        {"--rejoin", NULL, "POLICY", "for an id still connected: wait (default), refuse, replace",
         .text = &s->rejoin_name},
        matcher_option(&s->uplink.matcher, "register with it; any others are fallbacks"),
        pool_option(&s->uplink.matcher),
        ca_option(&s->uplink.matcher),
        plain_http_option(&s->uplink.matcher),
        {"--agones", NULL, NULL, "get the public address from Agones, and report to it",
         .on = &s->uplink.agones},
        {"--drain", NULL, "TIME", "before stopping, wait this long for players to leave",
         .duration = &s->drain},
        dscp_option(&s->dscp),
        {"--duration", NULL, "TIME", "stop after this long (default: when interrupted)",
         .duration = &s->duration},
        {"--quiet", "-q", NULL, "log only refusals and errors", .on = &s->quiet},
    };
    if (!options_parse(&serve_command, options, COUNT_OF(options), args, status)) return false;
    *status = choose_rejoin(s);
    if (*status == STATUS_OK) *status = check_matcher_options(&s->uplink.matcher);
    return *status == STATUS_OK;
}

static void log_line(void *context, sj_log_level level, const char *line)
{
    const struct settings *s = context;
    if (level != SJ_LOG_INFO || !s->quiet)
        fprintf(stderr, "%s  %s\n", date_phrase(wall_now()).text, line);
}

static bool read_keys(const struct settings *s, struct keys *keys)
{
    return read_key(s->key_path, keys->current) &&
           (!s->previous_key_path || read_key(s->previous_key_path, keys->previous));
}

static void reload_keys(struct settings *s, sj_server *server)
{
    struct keys keys;
    const char *paths[] = {s->key_path, s->previous_key_path};
    if (can_reread(paths, COUNT_OF(paths)) && read_keys(s, &keys)) {
        sj_server_set_keys(server, keys.current, s->previous_key_path ? keys.previous : NULL);
        log_line(s, SJ_LOG_INFO, "read the keys again");
    } else {
        log_line(s, SJ_LOG_ERROR, "the old keys stay in force");
    }
    sj_wipe(&keys, sizeof keys);
}

static enum status open_server(struct settings *s, const struct keys *keys, sj_server **server)
{
    sj_server_config config = {
        .size = sizeof config,
        .max_clients = (uint32_t)s->max_clients,
        .protocol_id = s->protocol_id,
        .public_address_count = s->public_addresses.count,
        .token_lifetime_seconds = (uint32_t)s->token_lifetime,
        .dscp = (uint32_t)s->dscp,
        .flags = s->allow_rebind ? SJ_SERVER_ALLOW_REBIND : 0,
        .rejoin = s->rejoin,
        .private_key = keys->current,
        .previous_private_key = s->previous_key_path ? keys->previous : NULL,
        .bind_address = s->bind_address,
        .public_addresses = s->public_addresses.count ? s->public_addresses.items : NULL,
        .context = s,
        .log = log_line,
        .schema = s->messages ? &echo_schema : NULL,
    };
    sj_error error;
    sj_result result = sj_server_create(&config, server, &error);
    return result == SJ_OK ? STATUS_OK : fail_with(result, &error);
}

static enum status echo_until(struct host *host, uint64_t end)
{
    sj_server *server = host->server;
    uint64_t longest = host->uplink ? UPLINK_WAIT_NS : LONGEST_WAIT_NS;
    for (uint64_t now = sj_now(); now < end && !platform_interrupted(); now = sj_now()) {
        if (host->draining && sj_server_client_count(server) == 0) break;
        uplink_update(host->uplink, host->draining);
        sj_server_wait(server, end - now < longest ? end - now : longest);
        if (platform_take_reload()) reload_keys(&host->settings, server);
        /* A socket that fails is logged, and opened again. */
        sj_server_receive(server, sj_now());
        mirror_events(server, &host->tally);
        sj_server_flush(server);
    }
    return STATUS_OK;
}

static enum status drain(struct host *host)
{
    platform_forget_interrupt();
    host->draining = true;
    log_line(&host->settings, SJ_LOG_INFO, "draining; a signal now stops it at once");
    return echo_until(host, sj_now() + host->settings.drain);
}

static void print_total(const char *prefix, const char *name, uint64_t total)
{
    char label[64];
    snprintf(label, sizeof label, "%s%s", prefix, name);
    if (total > 0) printf("  %-30s%12" PRIu64 "\n", label, total);
}

static void print_totals(const sj_server *server, const struct mirror_tally *tally)
{
    for (sj_counter counter = 0; sj_counter_name(counter); counter++)
        print_total("", sj_counter_name(counter), sj_server_counter(server, counter));
    print_total("", "messages_echoed", tally->messages_echoed);
    print_total("", "waits_for_room", tally->waits);
    print_total("dropped: ", "unechoable", tally->unechoable);
    for (sj_drop drop = SJ_DROP_NONE + 1; sj_drop_name(drop); drop++)
        print_total("dropped: ", sj_drop_name(drop), sj_server_drops(server, drop));
}

static uint64_t end_of_run(const struct settings *s)
{
    return s->duration ? sj_now() + s->duration : SJ_NEVER;
}

static enum status start(struct host *host)
{
    struct settings *s = &host->settings;
    s->uplink.context = s;
    s->uplink.log = log_line;
    struct keys keys;
    enum status status = read_keys(s, &keys) ? STATUS_OK : STATUS_FAILED;
    /* Before the first line, because whoever reads that may signal at once. */
    platform_catch_interrupts();
    platform_catch_reloads();
    if (status == STATUS_OK) status = uplink_open(&s->uplink, &host->uplink);
    if (status == STATUS_OK)
        status = uplink_locate(host->uplink, end_of_run(s), &s->public_addresses);
    if (status == STATUS_OK) status = open_server(s, &keys, &host->server);
    sj_wipe(&keys, sizeof keys);
    return status == STATUS_OK ? uplink_attach(host->uplink, host->server) : status;
}

static enum status serve(struct host *host)
{
    const struct settings *s = &host->settings;
    char address[SJ_ADDRESS_TEXT_SIZE];
    printf("listening on %s\n", sj_address_format(sj_server_address(host->server), address));
    if (s->uplink.agones) printf("public address %s\n", s->public_addresses.items[0]);
    if (!flush_output()) return STATUS_FAILED;

    enum status status = echo_until(host, end_of_run(s));
    if (status == STATUS_OK && s->drain) status = drain(host);
    sj_server_stop(host->server);
    uplink_leave(host->uplink);
    puts("stopped");
    print_totals(host->server, &host->tally);
    return status;
}

static enum status run(char **args)
{
    struct host host = {0};
    enum status status;
    if (!parse(args, &host.settings, &status)) return status;

    status = start(&host);
    if (status == STATUS_OK) status = serve(&host);
    uplink_close(host.uplink);
    sj_server_destroy(host.server);
    return status;
}

const struct command serve_command = {
    .name = "serve",
    .summary = "Run an echo server",
    .details = "It prints its address, then logs to standard error who comes, goes or is refused.\n"
               "SIGINT or SIGTERM stops it: it tells its clients and prints its counters.\n"
               "SIGHUP reads the keys again.\n",
    .example = "sanjuro serve --key game.key --protocol-id 1 --bind 127.0.0.1:40000",
    .run = run,
};
