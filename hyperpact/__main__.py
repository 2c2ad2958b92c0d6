from hyperpact.cli.main import main

main()
