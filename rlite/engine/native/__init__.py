"""The native tier: hot numeric loops and recursions, as machine code.

Each R statement either completes or changes nothing. On anything unexpected (an NA condition,
overflow, a bad index, a change of a vector's type, a call it does not know) the machine code stops
before that statement, and the general tier goes on from there, so nothing is done twice.
"""
