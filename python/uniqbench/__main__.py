from uniqbench._program import main

main()
