PERCENT = {"DE": 19, "FR": 20, "US": 0}


def add(request):
    tax = (request["cents"] * PERCENT[request["country"]] + 50) // 100
    return {"tax": tax, "total": request["cents"] + tax}
