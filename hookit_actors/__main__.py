from hookit_actors._cli.main import main

main()
