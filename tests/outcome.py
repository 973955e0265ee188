"""How a command ended."""

from dataclasses import dataclass


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    def failed_with(self, cause, code=1):
        """Whether it ended with one line of error that names the cause."""
        errors = [line for line in self.err.splitlines() if line.startswith("kb: ")]
        return (
            self.code == code
            and len(errors) == 1
            and cause in errors[0]
            and self.err.endswith(errors[0] + "\n")
        )
