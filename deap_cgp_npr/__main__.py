from .cli.main import main

# Workers import this module too.
if __name__ == "__main__":
    main()
