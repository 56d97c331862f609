/* sanjuro relay */
#include "../platform.h"
#include "../report.h"
#include "config_file.h"
#include "guests.h"

#define LONGEST_LIFETIME (24 * 3600) /* that sj_voice_relay_admit() takes */

struct request {
    const char *config_path;
    uint64_t duration;
    bool print_config;
};

static bool parse(char **args, struct request *r, struct guests *guests, enum status *status)
{
    struct text_list names = {0};
    int32_t lifetime = 12 * 3600;
    const struct option options[] = {
        {"--config", NULL, "FILE", "the settings (default: voice.ini, if it is here)",
         .text = &r->config_path},
        {"--print-config", NULL, NULL, "print the settings in force, and exit",
         .on = &r->print_config},
        {"--guest", NULL, "GUEST", "admit NAME, or NAME@X,Y[,Z[,HEADING]], with no game server",
         .texts = &names},
        {"--radio", NULL, NULL, "put all guests on one open radio", .on = &guests->radio},
        {"--guest-lifetime", NULL, "TIME", "how long an unused token file is good (default 12h)",
         .seconds = &lifetime},
        {"--duration", NULL, "TIME", "stop after this long (default: when interrupted)",
         .duration = &r->duration},
    };
    if (!options_parse(&relay_command, options, COUNT_OF(options), args, status)) return false;
    guests->lifetime = (uint64_t)lifetime * SJ_SECOND;
    if (lifetime > LONGEST_LIFETIME)
        *status = misuse("--guest-lifetime must be at most 24h");
    else if (guests->radio && names.count == 0)
        *status = misuse("--radio needs --guest");
    for (uint32_t i = 0; *status == STATUS_OK && i < names.count; i++)
        *status = guests_add(guests, names.items[i]);
    return *status == STATUS_OK;
}

static bool serve(struct relay_service *service, struct guests *guests, uint64_t duration)
{
    if (!relay_service_start(service) || !guests_admit(guests, service)) return false;
    uint64_t end = duration ? sj_now() + duration : SJ_NEVER;
    while (sj_now() < end && !platform_interrupted()) {
        if (!relay_service_step(service, end)) return false;
        for (const sj_voice_event *event; (event = relay_service_poll(service));)
            guests_handle(guests, event);
        guests_tend(guests, sj_now());
    }
    return true;
}

static enum status run(char **args)
{
    struct request r = {0};
    struct guests guests = {0};
    enum status status;
    if (!parse(args, &r, &guests, &status)) return status;

    struct relay_service service = {0};
    bool done = relay_service_configure(&service, r.config_path);
    if (done && r.print_config)
        relay_ini_write(&service.ini, config_file_print, NULL);
    else if (done)
        done = serve(&service, &guests, r.duration);
    relay_service_stop(&service);
    return done ? STATUS_OK : STATUS_FAILED;
}

const struct command relay_command = {
    .name = "relay",
    .summary = "Run a voice relay",
    .details = "It speaks VoiceChat v2: players on UDP port 7779, and a game server on 7778.\n"
               "Each guest gets a token in NAME.voice, which is replaced whenever it is spent.\n"
               "SIGINT or SIGTERM stops it, and it prints its counters.\n",
    .example = "sanjuro relay --guest alice --guest bob@5,0",
    .run = run,
};
