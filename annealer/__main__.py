from annealer.cli.app import main

main()
