def ask(*a):
    pass
