def test_pytorch_is_loaded_only_for_nn_which_says_what_it_needs(python):
    code = """
        import sys, lattice_am as la
        la.ImplicativeMemory().fit([[0.5]]).recall([0.5])
        print("torch" in sys.modules)
        sys.modules["torch"] = None
        try:
            import lattice_am.nn
        except ImportError as error:
            print(error)
    """
    assert python(code) == "False\nlattice_am.nn needs PyTorch: the extra 'torch'"
