from thanos_voice.cli import main

main()
