#include "talker.h"

#include "resolve.h"

void talker_apply(struct talker *talker, const struct client_ini *settings)
{
    sj_voice_audio *audio = talker->audio;
    float otherwise = settings->mode_was_given ? SJ_VOICE_MODE_PUSH_TO_TALK : SJ_VOICE_MODE_DEFAULT;
    sj_voice_audio_set(audio, SJ_VOICE_KNOB_MODE,
                       settings->vad_enabled ? SJ_VOICE_MODE_DETECT : otherwise);
    sj_voice_audio_set(audio, SJ_VOICE_KNOB_DETECTION_LEVEL, settings->vad_threshold);
    sj_voice_audio_set(audio, SJ_VOICE_KNOB_MASTER_VOLUME, settings->master_volume);
    sj_voice_audio_set(audio, SJ_VOICE_KNOB_NEARBY_VOLUME, settings->proximity_volume);
    sj_voice_audio_set(audio, SJ_VOICE_KNOB_CHANNEL_VOLUME, settings->radio_volume);
    sj_voice_audio_set(audio, SJ_VOICE_KNOB_MICROPHONE_VOLUME, settings->mic_volume);
    sj_voice_audio_set(audio, SJ_VOICE_KNOB_MUTE_OUTPUT, settings->deafen);
    sj_voice_audio_set(audio, SJ_VOICE_KNOB_SUPPRESS_NOISE, settings->noise_suppress);
    sj_voice_audio_set(audio, SJ_VOICE_KNOB_CANCEL_ECHO, settings->echo_cancel);
}

/* No wider than it must be to hear the sender. */
static sj_address token_address(const sj_address *sender, uint32_t port)
{
    sj_address address = {.family = sender->family, .port = (uint16_t)port};
    if (sj_address_classify(sender) != SJ_SCOPE_LOOPBACK) return address;
    if (sender->family == SJ_FAMILY_IPV6) {
        address.host[15] = 1;
    } else {
        address.host[0] = 127;
        address.host[3] = 1;
    }
    return address;
}

sj_result talker_open_client(struct talker *talker, const struct talker_config *config,
                             sj_error *error)
{
    const struct client_ini *settings = config->settings;
    sj_result result =
        resolve(settings->relay_ip, (uint16_t)settings->audio_port, &talker->relay, error);
    talker->token_sender = talker->relay;
    if (result == SJ_OK && settings->token_sender[0])
        result = resolve(settings->token_sender, 0, &talker->token_sender, error);
    if (result != SJ_OK) return result;
    talker->token_sender.port = 0;

    char relay[SJ_ADDRESS_TEXT_SIZE], local[SJ_ADDRESS_TEXT_SIZE], sender[SJ_ADDRESS_TEXT_SIZE];
    sj_address door = token_address(&talker->token_sender, settings->cmd_port);
    sj_voice_client_config client = {
        .size = sizeof client,
        .relay_address = sj_address_format(&talker->relay, relay),
        .audio = talker->audio,
        .context = config->context,
        .log = config->log,
    };
    if (config->awaits_tokens) {
        client.token_address = sj_address_format(&door, local);
        client.token_sender = sj_address_format(&talker->token_sender, sender);
    }
    sj_voice_client *made;
    result = sj_voice_client_create(&client, &made, error);
    if (result != SJ_OK) return result;
    sj_voice_client_destroy(talker->client);
    talker->client = made;
    return SJ_OK;
}

sj_result talker_open_devices(struct talker *talker, const struct talker_config *config,
                              sj_error *error)
{
    const char *const names[DEVICE_ROLES] = {
        [DEVICE_INPUT] = config->without[DEVICE_INPUT] ? NULL : config->settings->input_device,
        [DEVICE_OUTPUT] = config->without[DEVICE_OUTPUT] ? NULL : config->settings->output_device,
    };
    devices_close(talker->devices);
    talker->devices = NULL;
    if (!names[DEVICE_INPUT] && !names[DEVICE_OUTPUT]) return SJ_OK;
    talker->devices = devices_open(talker->audio, names, config->extra, error);
    return talker->devices ? SJ_OK : SJ_ERR_UNSUPPORTED;
}

sj_result talker_open_audio(struct talker *talker, const struct talker_config *config,
                            sj_error *error)
{
    *talker = (struct talker){0};
    sj_voice_audio_config audio = {.size = sizeof audio, .sample_rate = DEVICE_RATE};
    sj_result result = sj_voice_audio_create(&audio, &talker->audio, error);
    if (result == SJ_OK) talker_apply(talker, config->settings);
    return result;
}

sj_result talker_open(struct talker *talker, const struct talker_config *config, sj_error *error)
{
    sj_result result = talker_open_audio(talker, config, error);
    if (result == SJ_OK) result = talker_open_client(talker, config, error);
    if (result == SJ_OK) result = talker_open_devices(talker, config, error);
    if (result != SJ_OK) talker_close(talker);
    return result;
}

void talker_close(struct talker *talker)
{
    sj_voice_client_destroy(talker->client);
    devices_close(talker->devices);
    sj_voice_audio_destroy(talker->audio);
    *talker = (struct talker){0};
}

sj_result talker_update(struct talker *talker, uint64_t now)
{
    sj_result result = sj_voice_client_update(talker->client, now);
    if (talker->devices) devices_update(talker->devices, now);
    return result;
}

sj_voice_client_status talker_link(const struct talker *talker)
{
    sj_voice_client_status status = {.size = sizeof status};
    sj_voice_client_read_status(talker->client, &status);
    return status;
}

sj_voice_audio_status talker_sound(const struct talker *talker)
{
    sj_voice_audio_status status = {.size = sizeof status};
    sj_voice_audio_read_status(talker->audio, &status);
    return status;
}

const char *talker_trouble_text(uint32_t trouble)
{
    switch (trouble) {
    case SJ_VOICE_TROUBLE_NONE: return "the relay has not answered yet";
    case SJ_VOICE_TROUBLE_NO_ANSWER:
        return "the relay does not answer: check its address, and that its UDP port is open";
    case SJ_VOICE_TROUBLE_TOKEN_REFUSED:
        return "the relay refused the token: it is used, expired, unknown, or for another IP";
    case SJ_VOICE_TROUBLE_WRONG_VERSION: return "the relay speaks another version of the protocol";
    case SJ_VOICE_TROUBLE_RELAY_FULL: return "the relay is full";
    case SJ_VOICE_TROUBLE_UNCONFIRMED:
        return "the relay accepted the token, but nothing from it can be decrypted";
    case SJ_VOICE_TROUBLE_TIMED_OUT: return "the relay fell silent";
    case SJ_VOICE_TROUBLE_NO_ROUTE: return "this machine has no route to the relay";
    default: return "the connection failed";
    }
}
