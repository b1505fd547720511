"""Users' names as C identifiers. No other text of theirs reaches a library's files."""

import ctypes
import re

from hlox_dialect.errors import InvalidArgument

#: Keys and positions from the top of a pytree down to an array.
Path = tuple[str | int, ...]

_MAX_NAME_LENGTH = 200
#: The keywords of C and C++, and what the header's own includes and GCC define.
_RESERVED = re.compile(
    r"alignas|alignof|and|and_eq|asm|auto|bitand|bitor|bool|break|case|catch|char|class|co_await"
    r"|co_return|co_yield|compl|concept|const|const_cast|consteval|constexpr|constinit|continue"
    r"|decltype|default|delete|do|double|dynamic_cast|else|enum|explicit|export|extern|false|float"
    r"|for|friend|goto|if|inline|int|long|mutable|namespace|new|noexcept|not|not_eq|nullptr"
    r"|operator|or|or_eq|private|protected|public|register|reinterpret_cast|requires|restrict"
    r"|return|short|signed|sizeof|static|static_assert|static_cast|struct|switch|template|this"
    r"|thread_local|throw|true|try|typedef|typeid|typename|typeof|typeof_unqual|union|unsigned"
    r"|using|virtual|void|volatile|while|xor|xor_eq"
    r"|main|std|linux|unix|NULL|atexit|pthread_atfork"
    r"|(u?int\w*|size|w?char\d*)_t|(U?INT|SIZE|PTRDIFF|WCHAR|WINT|SIG_ATOMIC)\w*_(MIN|MAX|WIDTH|C)"
    r"|hlox_(main|parallel|poll(_strand)?|(pool|call|site)_\w+)"
)
#: Macros of the standard headers, which would replace a parameter's name.
_MACROS = re.compile(r"complex|errno|imaginary|noreturn|stdin|stdout|stderr|i386|s[ait]_\w+")
_SYSTEM_HEADERS = re.compile(
    r"aio|alloca|ar|assert|byteswap|complex|cpuid|ctype|dirent|dlfcn|elf|endian|err|errno|error"
    r"|fcntl|features|fenv|float|getopt|glob|iconv|inttypes|limits|link|locale|malloc|math|memory"
    r"|netdb|paths|poll|pthread|pwd|regex|sched|search|semaphore|setjmp|signal|spawn|stdalign"
    r"|stdarg|stdatomic|stdbool|stddef|stdint|stdio|stdlib|string|strings|syslog|tar|termios|tgmath"
    r"|threads|time|uchar|unistd|utime|values|wait|wchar|wctype"
)
_SYSTEM_LIBRARIES = ("c", "m", "dl", "rt", "gcc", "gcc_s", "lapack", "blas")

#: A step of a path as JAX writes it, and as it is left once XLA has made a name of it.
_STEP = re.compile(
    r"""(?: \['([^']*)'\] | __([\w.-]+?)__ | \.([^\W\d]\w*?)   # a key, or an attribute
          | \[(\d{1,9})\] | _(\d{1,9})_ | \.(\d{1,9})          # a position
    ) (?= $ | [\[.] | __ | _\d+_(?:$|[._]) )""",
    re.VERBOSE,
)
_KEY_GROUPS = (1, 2, 3)
_HEAD = re.compile(r"[^\W\d][\w-]*?(?=$|[\[.]|__[\w.-]+?__|_\d+_(?:$|[._]))")
_MADE_UP = re.compile(r"[Aa]rg_?\d+|arg_tuple|parameter|param(_\d+)?")


def check_name(name: str) -> None:
    """The name becomes a symbol, a macro's prefix and part of file names."""
    if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII)):
        raise InvalidArgument(
            f"the name {name!r} is not a C identifier: use a letter, then letters, digits and _"
        )
    if len(name) > _MAX_NAME_LENGTH:
        raise InvalidArgument(f"a name is limited to {_MAX_NAME_LENGTH} characters")
    if _RESERVED.fullmatch(name):
        raise InvalidArgument(f"the name {name!r} is reserved in C, C++ or the library")
    if _is_in_c_library(name):
        raise InvalidArgument(f"the name {name!r} would replace the C library's own {name}")


def shadowing_warning(name: str) -> str | None:
    if _SYSTEM_HEADERS.fullmatch(name):
        file, flag = f"{name}.h", "-I"
    elif name in _SYSTEM_LIBRARIES:
        file, flag = f"lib{name}", "-L"
    else:
        return None
    return (
        f"{file} shadows the system's own if its folder is given with {flag}; choose another name"
    )


def path_of(name: str) -> Path:
    """The steps of `params['kernel']` or of XLA's `params__kernel__.1`; none if it is no name."""
    name = re.sub(r"\.\d+$", "", name)
    head = _HEAD.match(name) if len(name) <= 4 * _MAX_NAME_LENGTH else None
    if head is None or _MADE_UP.fullmatch(name):
        return ()
    path: list[str | int] = [head[0]]
    position = head.end()
    while position < len(name):
        step = _STEP.match(name, position)
        if step is None:
            return ()
        text = step[step.lastindex or 0]
        path.append(text if step.lastindex in _KEY_GROUPS else int(text))
        position = step.end()
    return tuple(step if isinstance(step, int) else identifier(step) for step in path)


def identifier(text: str) -> str:
    """Capitals alone become lower case, as a name like N or EOF may be a macro of the caller's."""
    word = "_".join(re.findall(r"[A-Za-z0-9]+", text))
    word = word.lower() if word.isupper() else word
    word = word if word[:1].isalpha() else f"item{word}"
    return f"{word}_" if _RESERVED.fullmatch(word) or _MACROS.fullmatch(word) else word


def flat_name(path: Path) -> str:
    return identifier("_".join(map(str, path)))


def _is_in_c_library(name: str) -> bool:
    try:
        ctypes.CDLL("libm.so.6")[name]  # The search goes on into libc.
    except (AttributeError, OSError):
        return False
    return True
