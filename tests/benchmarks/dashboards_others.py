"""The dashboards beside ours, on the forest that ours opens on. Arguments: a name and a port."""

import sys
from pathlib import Path

import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

TABLE = Path(__file__).parents[2] / "datasets/ratherthan_datasets/data/german-credit.csv.gz"
HOST = "127.0.0.1"


def trained():
    """Return the forest, and the inputs and outcomes of the rows that it never saw."""
    table = pd.read_csv(TABLE, keep_default_na=False)
    outcomes = (table.pop("decision") == "approved").astype(int)
    inputs = pd.get_dummies(table, dtype=float).astype(float)
    inputs.columns = inputs.columns.str.replace(r"[.{}]", "", regex=True)
    seen, unseen, answers, truths = train_test_split(inputs, outcomes, random_state=0)
    forest = RandomForestClassifier(n_estimators=100, max_depth=8, random_state=0)
    unseen, truths = unseen.reset_index(drop=True), truths.reset_index(drop=True)
    return forest.fit(seen, answers), unseen, truths


def floor(_port):
    """A bare Streamlit page. It explains nothing."""
    import plotly.graph_objects as go
    import streamlit as st

    forest, inputs, _ = st.cache_resource(trained)()
    number = st.session_state["row"] = st.session_state.get("row", 0) + st.button("Next")
    row = inputs.iloc[[number]]
    st.title(f"Row {number}: {forest.predict_proba(row)[0, 1]:.0%}")
    for columns in (inputs.columns[:4], inputs.columns[3:7]):
        values = row[columns].iloc[0]
        bars = go.Bar(x=values, y=columns, text=values, orientation="h")
        st.plotly_chart(go.Figure(bars), key=columns[0])


def shapash(port):
    from shapash import SmartExplainer

    forest, inputs, outcomes = trained()
    explainer = SmartExplainer(forest)
    explainer.compile(inputs, y_target=outcomes)
    explainer.run_app(port=port, host=HOST).join()


def explainerdashboard(port):
    from explainerdashboard import ClassifierExplainer, ExplainerDashboard

    explainer = ClassifierExplainer(*trained())
    ExplainerDashboard(explainer, shap_interaction=False).app.run(host=HOST, port=port)


if __name__ == "__main__":
    name, port = sys.argv[1:]
    {each.__name__: each for each in (floor, shapash, explainerdashboard)}[name](int(port))
