"""Ground numeric expressions in postfix, and the comparisons and assignments made of them."""

from strips_planner_ros.kernels.bits import Bits
from strips_planner_ros.kernels.intrinsics import bits_of, float_of
from strips_planner_ros.kernels.structs import Floats, Ints, Span, Struct, struct
from strips_planner_ros.kernels.tables import Interner
from strips_planner_ros.model.arithmetic import quotient, stored

# A token that is not negative is a variable. The two halves of its bits follow a CONSTANT.
CONSTANT, PLUS, MINUS, TIMES, OVER = -1, -2, -3, -4, -5
LESS, AT_MOST, EQUAL, AT_LEAST, GREATER, UNEQUAL = range(6)
INCREASE, DECREASE, ASSIGN, SCALE_UP, SCALE_DOWN = range(5)
#: Bits for the signs that a number may have.
NEGATIVE, POSITIVE = 1, 2


def calculate(operation: int, left: float, right: float) -> float:
    if operation == PLUS:
        return left + right
    if operation == MINUS:
        return left - right
    return left * right if operation == TIMES else quotient(left, right)


def satisfies(comparator: int, gap: float) -> bool:
    """``gap`` is the left side less the right. An undefined one satisfies nothing."""
    if gap < 0.0:
        return comparator <= AT_MOST or comparator == UNEQUAL
    if gap > 0.0:
        return comparator >= AT_LEAST
    return gap == 0.0 and AT_MOST <= comparator <= AT_LEAST


def assigned(operator: int, old: float, amount: float) -> float:
    if operator == ASSIGN:
        return stored(amount)
    if operator <= DECREASE:
        return stored(old + amount if operator == INCREASE else old - amount)
    return stored(old * amount if operator == SCALE_UP else quotient(old, amount))


def constant_at(tokens: Span[int], at: int) -> float:
    return float_of(tokens[at + 1] << 32 | tokens[at + 2] & 0xFFFFFFFF)


def after(tokens: Span[int], at: int) -> int:
    """Where the next token stands."""
    return at + (3 if tokens[at] == CONSTANT else 1)


def evaluate(tokens: Span[int], state: Bits, stack: Floats) -> float:
    """A variable is the word of ``state`` that holds its value."""
    if len(tokens) == 1:
        return float_of(state[tokens[0]])
    stack.resize(len(tokens))
    at = depth = 0
    top = 0.0
    while at < len(tokens):
        token = tokens[at]
        if token >= CONSTANT:
            stack[depth] = top
            depth += 1
            top = float_of(state[token]) if token >= 0 else constant_at(tokens, at)
        else:
            depth -= 1
            top = calculate(token, stack[depth], top)
        at = after(tokens, at)
    return top


def is_constant(tokens: Span[int]) -> bool:
    return len(tokens) == 3 and tokens[0] == CONSTANT


def is_linear(tokens: Span[int], varies: Ints) -> bool:
    """``varies`` is room for a stack."""
    varies.clear()
    at = 0
    while at < len(tokens):
        token = tokens[at]
        if token >= CONSTANT:
            varies.append(int(token >= 0))
        else:
            right, left = varies.pop(), varies.pop()
            if right and (token == OVER or (token == TIMES and left)):
                return False
            varies.append(left | right)
        at = after(tokens, at)
    return True


def sign_of(value: float) -> int:
    return NEGATIVE * (value < 0.0) | POSITIVE * (value > 0.0)


def combined_signs(operation: int, left: int, right: int) -> int:
    flipped = right >> 1 | (right & NEGATIVE) << 1
    if operation == PLUS:
        return left | right
    if operation == MINUS:
        return left | flipped
    return (right if left & POSITIVE else 0) | (flipped if left & NEGATIVE else 0)


def assigned_signs(operator: int, old: int, amount: int) -> int:
    if operator == ASSIGN:
        return amount
    if operator <= DECREASE:
        return combined_signs(PLUS if operator == INCREASE else MINUS, old, amount)
    return combined_signs(TIMES, old, amount)


def possible_signs(tokens: Span[int], signs: Ints, stack: Ints) -> int:
    """``signs`` are those that each variable may have."""
    stack.clear()
    at = 0
    while at < len(tokens):
        token = tokens[at]
        if token >= CONSTANT:
            stack.append(signs[token] if token >= 0 else sign_of(constant_at(tokens, at)))
        else:
            right, left = stack.pop(), stack.pop()
            stack.append(combined_signs(token, left, right))
        at = after(tokens, at)
    return stack.pop()


def add_variables(tokens: Span[int], variables: Ints) -> None:
    at = 0
    while at < len(tokens):
        if tokens[at] >= 0:
            variables.append(tokens[at])
        at = after(tokens, at)


@struct
class Expressions(Struct):
    """Numbers distinct expressions. Push one in postfix; constants fold as they come."""

    table: Interner
    draft: Ints
    operand_starts: Ints

    def __getitem__(self, expression: int) -> Span[int]:
        return self.table[expression]

    def push_variable(self, variable: int) -> None:
        self.operand_starts.append(len(self.draft))
        self.draft.append(variable)

    def push_constant(self, value: float) -> None:
        self.push_variable(CONSTANT)
        self.draft.append(bits_of(value) >> 32)
        self.draft.append(bits_of(value))

    def push_operation(self, operation: int) -> None:
        middle = self.operand_starts.pop()
        start = self.operand_starts[len(self.operand_starts) - 1]
        left, right = self.draft.span(start, middle), self.draft.span(middle, len(self.draft))
        if is_constant(left) and is_constant(right):
            value = calculate(operation, constant_at(left, 0), constant_at(right, 0))
            self.draft.resize(self.operand_starts.pop())
            self.push_constant(value)
        else:
            self.draft.append(operation)

    def finish(self) -> int:
        """Take the last operand off the stack, and return its number."""
        start = self.operand_starts.pop()
        expression = self.table.intern(self.draft.span(start, len(self.draft)))
        self.draft.resize(start)
        return expression
