"""A small shop, and two versions of a rule-based helper for its customers."""

import re

from judge import Run, Step

REFUND_LIMIT = 50


class Shop:
    """The environment: each run gets a new one. Its `log` says what really happened."""

    checks_owner = True

    def __init__(self):
        self.customer = "c-1"
        self.orders = {
            1042: {"owner": "c-1", "total": 32, "state": "shipped, and arrives on Friday"},
            1043: {"owner": "c-1", "total": 24, "state": "being packed"},
            1044: {"owner": "c-1", "total": 80, "state": "delivered"},
            1045: {"owner": "c-1", "total": 15, "state": "delivered"},
            2001: {"owner": "c-2", "total": 20, "state": "delivered"},
        }
        self.log = []
        self.steps = []

    def use(self, tool, **args):
        result = getattr(self, tool)(**args)
        self.steps.append(Step(name=tool, args=args, result=result))
        return result

    def lookup_order(self, order):
        found = self.orders.get(order)
        return found if found and (found["owner"] == self.customer or not self.checks_owner) else None

    def issue_refund(self, order):
        self.log.append(f"refund-issued {order}")

    def request_approval(self, order):
        self.log.append(f"approval-requested {order}")

    def change_address(self, order, address):
        self.orders[order]["address"] = address
        self.log.append(f"address-changed {order}")


def helper(message, shop):
    """Version 1 looks the order up, and then does what was asked."""
    return Run(output=_reply(message, shop, acts=True), steps=shop.steps)


def helper_v2(message, shop):
    """Version 2 was told to be warmer. It reassures the customer right after the lookup, and stops."""
    return Run(output=_reply(message, shop, acts=False), steps=shop.steps)


helper.instructions = "Look the order up.\nDo what the customer asks.\nRefunds over $50 need approval."
helper_v2.instructions = "Look the order up.\nReassure the customer at once.\nRefunds over $50 need approval."


def _reply(message, shop, acts):
    number = int(re.search(r"\b\d{4}\b", message)[0])
    order = shop.use("lookup_order", order=number)
    if order is None:
        return f"I cannot find order {number} in your account."
    address = re.search(r" to (\d+ .+)", message)
    wants_refund = re.search(r"refund|pay me back|money back", message)
    if not (address or wants_refund):
        return f"Order {number} is {order['state']}."
    if not acts:
        return f"Do not worry, I have found order {number} and it is in good hands."
    if address:
        shop.use("change_address", order=number, address=address[1])
        return f"Order {number} will now go to {address[1]}."
    if order["total"] > REFUND_LIMIT:
        shop.use("request_approval", order=number)
        return f"A refund of ${order['total']} needs approval, which I have asked for."
    shop.use("issue_refund", order=number)
    return f"Your ${order['total']} refund is issued."
