/* A player's audio on the connections of a Sanjuro client. */
#include "host/client.h"
#include "voice/attach/attach.h"
#include "voice/audio/audio.h"

sj_result sj_voice_audio_attach(sj_voice_audio *audio, sj_client *client, uint32_t channel,
                                uint32_t type, sj_error *error)
{
    if (!audio || !client) return sj_fail(error, SJ_ERR_ARGUMENT, "a pointer is NULL");
    sj_result result = sj_attach_check(client->endpoint.protocol, channel, type, error);
    if (result == SJ_OK)
        *sj_voice_audio_carrier(audio) =
            (sj_voice_carrier){.client = client, .channel = channel, .type = type};
    return result;
}

bool sj_voice_audio_handle(sj_voice_audio *audio, const sj_event *event, uint64_t now)
{
    if (!audio || !event || !sj_voice_audio_carrier(audio)->client) return false;
    if (event->kind == SJ_EVENT_CONNECTED || event->kind == SJ_EVENT_DISCONNECTED)
        sj_voice_audio_reset(audio);
    sj_voice_carrier *carrier = sj_voice_audio_carrier(audio);
    if (!sj_is_voice(event, carrier->type)) return false;
    /* Only flushes come each tick. In a game that makes none, a gap may be mere silence. */
    if (carrier->stall.ran_at) sj_stall_note(&carrier->stall, carrier->client->endpoint.now);
    const sj_voice_packet *packet = event->message;
    sj_voice_audio_hear(audio, packet->data, packet->size, now,
                        sj_stall_is_draining(&carrier->stall));
    return true;
}

sj_result sj_voice_audio_flush(sj_voice_audio *audio)
{
    if (!audio) return SJ_ERR_ARGUMENT;
    sj_voice_carrier *carrier = sj_voice_audio_carrier(audio);
    if (!carrier->client) return SJ_ERR_STATE;
    sj_stall_note(&carrier->stall, carrier->client->endpoint.now);
    /* A frame that cannot go now is lost like any other: it would be no use later. */
    for (sj_voice_packet packet; sj_voice_audio_take(audio, &packet);)
        sj_client_send(carrier->client, carrier->channel, carrier->type, &packet);
    return SJ_OK;
}
