"""Baseline: Celery as tutorials have it, with default settings and a task and an ORM commit a game."""

import os
from functools import cache

from celery import Celery
from sqlalchemy import create_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

from benchmarks.baselines.plain_judge import verdict

app = Celery("textbook", broker=os.environ.get("TICTAC_BROKER_URL"))


class Base(DeclarativeBase):
    pass


class Game(Base):
    __tablename__ = "games"
    id: Mapped[int] = mapped_column(primary_key=True)
    verdict: Mapped[str]


@cache
def engine():
    return create_engine(os.environ["TICTAC_DATABASE_URL"])


@app.task(name="judge")
def judge(text):
    with Session(engine()) as session:
        session.add(Game(verdict=verdict(text)))
        session.commit()


if __name__ == "__main__":
    import sys

    Base.metadata.create_all(engine())
    for line in sys.stdin:
        judge.delay(line)
