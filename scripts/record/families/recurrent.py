from listing import floats, op

for name, gates in {"rnn_tanh": 1, "rnn_relu": 1, "gru": 3, "lstm": 4}.items():
    weights = [floats(2 * gates, 3), floats(2 * gates, 2), floats(2 * gates), floats(2 * gates)]
    hx = [floats(1, 2, 2), floats(1, 2, 2)] if name == "lstm" else floats(1, 2, 2)
    op(name, floats(3, 2, 3), hx, weights, True, 1, 0.0, True, False, False).only("strided", "grad")
    hx = [floats(2, 2), floats(2, 2)] if name == "lstm" else floats(2, 2)
    # PyTorch crashes on some mistakes in lstm_cell.
    mistakes = [] if name == "lstm" else ["mistakes"]
    op(name + "_cell", floats(2, 3), hx, *weights).only("strided", "grad", "special", "empty", *mistakes)
