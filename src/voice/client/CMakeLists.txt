target_sources(voice_objects PRIVATE call.c dialer.c source_port.c voice_client.c)
