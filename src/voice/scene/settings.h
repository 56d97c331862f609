/* Checking the caller's settings. */
#ifndef SJ_VOICE_SCENE_SETTINGS_H
#define SJ_VOICE_SCENE_SETTINGS_H

#include "voice/wire/wire.h"

#include <sanjuro/voice/settings.h>

#define SJ_MOST_NEAREST 64

/* NULL gives the defaults, as do fields that the caller's release lacks. A failure changes nothing.
 */
sj_result sj_settings_load(sj_voice_settings *out, const sj_voice_settings *in, sj_error *error);

/* Whether the control port's Config can carry them. */
bool sj_settings_fit_config(const sj_voice_settings *settings);

/* What a relay and a link must agree on by default. */
#define SJ_DEFAULT_CONTROL_ADDRESS "127.0.0.1:7778"
#define SJ_LONGEST_TOKEN_SECONDS 86400
sj_result sj_token_lifetime_load(uint32_t *seconds, sj_error *error);

/* What clients are told. */
sj_wire_limits sj_settings_limits(const sj_voice_settings *settings);

#endif
