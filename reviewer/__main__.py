from reviewer.cli.main import main

main()
