# Fails if LIBRARY exports a symbol from outside namespace wick, or one whose signature names a dependency.

execute_process(COMMAND ${NM} --dynamic --defined-only --portability ${LIBRARY}
                OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE " [^\n]*" "" listing "${listing}")
string(REGEX MATCHALL "[^\n]+" symbols "${listing}")

# In a mangled name, only markers (kind of symbol, thunk offsets, qualifiers) precede the outermost namespace.
set(in_namespace_wick "^_Z(T[A-Z]|T[hv][n0-9_]+|GV)?Z?N[KRO]*4wick")
set(foreign ${symbols})
list(FILTER foreign EXCLUDE REGEX ${in_namespace_wick})
set(leaking ${symbols})
list(FILTER leaking INCLUDE REGEX "3fmt[0-9]+v[0-9]|N3hwy|z_stream|gzFile")

if(NOT symbols)
  message(FATAL_ERROR "${LIBRARY} exports nothing")
elseif(foreign OR leaking)
  string(JOIN "\n  " names ${foreign} ${leaking})
  message(FATAL_ERROR "${LIBRARY} should not export these (c++filt demangles them):\n  ${names}")
endif()
