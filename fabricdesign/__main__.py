from fabricdesign.cli import main

main()
