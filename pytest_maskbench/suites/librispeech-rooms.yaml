name: librispeech-rooms
# The recordings of librispeech.yaml.
speech: test-clean
background: dev-clean
utterances_per_speaker: 8
conditions: &both [clean, reverb, reverb+babble_5dB, reverb+ssn_5dB, telephone, clipped]
speaker_conditions: *both
